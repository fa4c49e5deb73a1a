// Package poll says when to ask a forge again, for watches and PR flows alike.
package poll

import "time"

// overslept is how late a check must be to show that the machine was asleep.
const overslept = 5 * time.Second

// Pace is what a decision about timing depends on.
type Pace struct {
	// Now is wall-clock time, which goes on during sleep and which processes share.
	Now      time.Time
	Interval time.Duration
	// Chance is random, from 0 up to 1.
	Chance float64
	// Backoff returns the wait after a number of failures in a row.
	Backoff func(failures int) time.Duration
}

// After returns the end of a wait with jitter, which shortens it by up to a quarter. Waits
// of one length end on a grid, so that a process with many subjects wakes for several at once.
func (p Pace) After(wait time.Duration) time.Time {
	grid := wait / 30
	return p.Now.Add(wait - p.partOf(wait/4-grid)).Truncate(grid)
}

func (p Pace) partOf(wait time.Duration) time.Duration {
	return time.Duration(p.Chance * float64(wait))
}

// Schedule is when one process next checks one subject.
type Schedule struct {
	due time.Time
	// last is when it last checked, and since is the request that it then met.
	last, since time.Time
	failures    int
}

// Asked reports whether a check was asked for at since and has not been made.
func (s *Schedule) Asked(since time.Time) bool { return since.After(s.since) }

// Wait returns the time left until the next regular check. After sleep, when
// every subject is overdue, each is put off to a random moment of one interval.
func (s *Schedule) Wait(pace Pace) time.Duration {
	if pace.Now.Sub(s.due) > overslept || pace.Now.Before(s.last) {
		s.due, s.last = pace.Now.Add(pace.partOf(pace.Interval)), pace.Now
	}
	return max(0, s.due.Sub(pace.Now))
}

// Succeed notes a check that worked, or was not needed.
func (s *Schedule) Succeed(since, next time.Time, pace Pace) {
	*s = Schedule{due: next, last: pace.Now, since: since}
}

// Fail backs off, for at least as long as the forge asked.
func (s *Schedule) Fail(since time.Time, retryAfter time.Duration, pace Pace) {
	failures := s.failures + 1
	due := pace.After(pace.Backoff(failures))
	if allowed := pace.Now.Add(retryAfter); due.Before(allowed) {
		due = allowed.Add(pace.partOf(pace.Interval))
	}
	*s = Schedule{due: due, last: pace.Now, since: since, failures: failures}
}
