// Clocked is Docket with a clock that a test drives, so that a day with its review
// windows passes in seconds and its background work falls between the test's moves.
//
// The test holds the other end of a socket on descriptor 3, and writes durations to
// it. For each, the clock moves ahead by that much, and a byte comes back once
// Docket has nothing left to do. Children inherit the socket, so it ends only when
// the last of them has.
package main

import (
	"encoding/binary"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"docket/cmd/internal/cli"
	"docket/cmd/internal/engine"
	_ "docket/cmd/internal/shim/early" // runs the shims
)

func main() {
	c := &clock{FakeClock: clockwork.NewFakeClock()}
	ahead, _ := time.ParseDuration(os.Getenv("CLOCK_AHEAD")) // None is zero.
	c.ahead.Store(int64(ahead))
	if os.Getenv("CLOCK_DRIVEN") != "" {
		go c.follow(os.NewFile(3, "clock"))
	}
	os.Exit(cli.Main(os.Args, func(e *engine.Engine) { e.Clock = c }))
}

// clock tells a time that runs ahead of the real one. Its timers fire only when it is moved.
type clock struct {
	*clockwork.FakeClock
	ahead atomic.Int64
}

func (c *clock) Now() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }

func (c *clock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

func (c *clock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }

func (c *clock) follow(test io.ReadWriter) {
	var span time.Duration
	for binary.Read(test, binary.BigEndian, &span) == nil {
		awaitRest()
		c.ahead.Add(int64(span))
		c.Advance(span)
		awaitRest()
		_, _ = test.Write([]byte{0}) // The next read fails too.
	}
}
