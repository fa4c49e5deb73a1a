package inprocess

import (
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"docket/cmd/internal/engine"
)

// Skipper moves a world's time ahead. Unlike a fake clock it keeps running, so
// polls go on while a test waits. The zero value tells the real time.
type Skipper struct{ ahead atomic.Int64 }

// Install is a setup for New.
func (s *Skipper) Install(e *engine.Engine) { e.Clock = skipping{e.Clock, s} }

// Skip moves the time ahead. Waits that have begun keep their length.
func (s *Skipper) Skip(span time.Duration) { s.ahead.Add(int64(span)) }

type skipping struct {
	clockwork.Clock
	skipper *Skipper
}

func (c skipping) Now() time.Time { return c.Clock.Now().Add(time.Duration(c.skipper.ahead.Load())) }

func (c skipping) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

func (c skipping) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }
