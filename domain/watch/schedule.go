package watch

import (
	"slices"
	"time"

	"docket/domain/change"
)

const (
	// draftSlowdown stretches the interval of a repository that has only drafts watched.
	draftSlowdown = 4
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

// Round is one reading of a repository, which all processes share.
type Round struct {
	At    time.Time              `json:"at"`
	Next  time.Time              `json:"next"`
	Asked []int                  `json:"asked"`
	Found map[int]change.Request `json:"found"`
	// Wanted is what processes have taken from this round, for the next to ask about.
	Wanted []int `json:"wanted"`
	// Barren counts the rounds in a row that found nothing open.
	Barren int `json:"barren"`
}

// Answers reports whether the round spares a process a poll of its own.
func (r Round) Answers(numbers []int, since, now time.Time) bool {
	current := !r.At.Before(since) && !now.Before(r.At) && now.Before(r.Next)
	return current && len(union(r.Asked, numbers)) == len(r.Asked)
}

// Want returns the round with a note that a process is following the numbers.
func (r Round) Want(numbers []int) Round {
	r.Wanted = union(r.Wanted, numbers)
	return r
}

// Then returns the round that follows from asking the forge about r.Wanted.
// Drafts and missing changes ride along with ready ones, which costs nothing.
func (r Round) Then(found map[int]change.Request, pace Pace) Round {
	var ready, drafts bool
	for _, request := range found {
		ready = ready || request.State == change.Open && !request.Draft
		drafts = drafts || request.State == change.Open && request.Draft
	}
	next := Round{At: pace.Now, Asked: r.Wanted, Found: found}
	switch {
	case ready:
		next.Next = pace.after(pace.Interval)
	case drafts:
		next.Next = pace.after(draftSlowdown * pace.Interval)
	default:
		next.Barren = r.Barren + 1
		next.Next = pace.after(pace.backoff(next.Barren))
	}
	return next
}

// Observe returns what the round saw of a change.
func (r Round) Observe(ref change.Ref) Observe {
	seen := Observe{Change: ref, At: r.At}
	if request, ok := r.Found[ref.Number]; ok {
		seen.Request = &request
	}
	return seen
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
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
