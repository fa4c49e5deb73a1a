package wire

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"docket/forge"
)

// maxWait keeps one absurd header from silencing a host for good.
const maxWait = time.Hour

func (c *Conn) now() time.Time {
	if c.Now != nil {
		return c.Now()
	}
	return time.Now()
}

// awaitTurn fails while the forge wants quiet, and spaces writes apart.
func (c *Conn) awaitTurn(req *http.Request, login Login) error {
	c.limitMu.Lock()
	now := c.now()
	quiet, pause := c.quietUntil.Sub(now), time.Duration(0)
	if login != c.quietFor {
		quiet = 0
	}
	if quiet <= 0 && writes(req) && c.WriteGap > 0 {
		pause = max(c.nextWrite.Sub(now), 0)
		c.nextWrite = now.Add(pause + c.WriteGap)
	}
	c.limitMu.Unlock()
	if quiet > 0 {
		return c.limited("it asked for a pause", quiet, login)
	}
	return Pause(req.Context(), pause)
}

// RateLimited stops calls for as long as the reply's header asks, and returns
// the error that says so.
func (c *Conn) RateLimited(reason string, header http.Header, login Login) *forge.Error {
	wait := min(cmp.Or(retryAfter(header), untilReset(header), time.Minute), maxWait)
	c.limitMu.Lock()
	defer c.limitMu.Unlock()
	c.quietUntil, c.quietFor = c.now().Add(wait), login
	return c.limited(reason, wait, login)
}

func (c *Conn) limited(reason string, wait time.Duration, login Login) *forge.Error {
	failure := c.Fail(forge.ErrRateLimited, reason)
	failure.Wait, failure.Hint = wait, "Try again in "+wait.Round(time.Second).String()
	if login == (Login{}) {
		failure.Hint += ", or log in for a higher limit"
	}
	return failure
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return max(time.Duration(seconds), 1) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return until(at, header)
	}
	return 0
}

func untilReset(header http.Header) time.Duration {
	reset, err := strconv.ParseInt(cmp.Or(header.Get("X-RateLimit-Reset"), header.Get("RateLimit-Reset")), 10, 64)
	if err != nil || !exhausted(header) {
		return 0
	}
	return until(time.Unix(reset, 0), header)
}

func exhausted(header http.Header) bool {
	return cmp.Or(header.Get("X-RateLimit-Remaining"), header.Get("RateLimit-Remaining")) == "0"
}

// until measures by the server's clock, which ours may not agree with.
func until(at time.Time, header http.Header) time.Duration {
	sent, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		sent = time.Now()
	}
	return max(at.Sub(sent), time.Second)
}
