package watch

import "time"

const (
	// longestBackoff bounds the wait after failures, unless the interval or the forge asks for more.
	longestBackoff = 15 * time.Minute
	// overslept is how late a check must be to show that the machine was asleep.
	overslept = 5 * time.Second
)

// Pace is what a decision about timing depends on.
type Pace struct {
	// Now is wall-clock time, which goes on during sleep and which processes share.
	Now      time.Time
	Interval time.Duration
	// Chance is random, from 0 up to 1.
	Chance float64
}

// after adds jitter, which only ever shortens a wait.
func (p Pace) after(wait time.Duration) time.Time { return p.Now.Add(wait - p.partOf(wait/4)) }

func (p Pace) partOf(wait time.Duration) time.Duration {
	return time.Duration(p.Chance * float64(wait))
}

func (p Pace) backoff(failures int) time.Duration {
	wait := p.Interval
	for ; failures > 0 && wait < longestBackoff; failures-- {
		wait = min(2*wait, longestBackoff)
	}
	return wait
}

// Schedule is when one process next looks at a repository.
type Schedule struct {
	due time.Time
	// last is when it last looked, and since is the request that it then met.
	last, since time.Time
	failures    int
}

// Asked reports whether a check was asked for at since and has not been made.
func (s *Schedule) Asked(since time.Time) bool { return since.After(s.since) }

// Due reports whether the next regular check has come. After sleep, when every
// repository is overdue, each is put off to a random moment of one interval.
func (s *Schedule) Due(pace Pace) bool {
	if pace.Now.Sub(s.due) > overslept || pace.Now.Before(s.last) {
		s.due, s.last = pace.Now.Add(pace.partOf(pace.Interval)), pace.Now
	}
	return !pace.Now.Before(s.due)
}

// Succeed notes a check that worked, or was not needed.
func (s *Schedule) Succeed(since, next time.Time, pace Pace) {
	*s = Schedule{due: next, last: pace.Now, since: since}
}

// Fail backs off, for at least as long as the forge asked.
func (s *Schedule) Fail(since time.Time, retryAfter time.Duration, pace Pace) {
	failures := s.failures + 1
	due := pace.after(pace.backoff(failures))
	if allowed := pace.Now.Add(retryAfter); due.Before(allowed) {
		due = allowed.Add(pace.partOf(pace.Interval))
	}
	*s = Schedule{due: due, last: pace.Now, since: since, failures: failures}
}
