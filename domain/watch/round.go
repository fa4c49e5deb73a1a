package watch

import (
	"fmt"
	"slices"
	"time"

	"docket/domain/change"
	"docket/domain/poll"
)

// draftSlowdown stretches the interval of a repository in which only drafts are watched.
const draftSlowdown = 4

// Round is one reading of a repository, which all processes share.
type Round struct {
	At time.Time `json:"at"`
	// Next is when it stops being current.
	Next time.Time `json:"next"`
	// Covers lists the numbers that it speaks for. Those not in Found are missing.
	Covers []int                  `json:"covers"`
	Found  map[int]change.Request `json:"found"`
	// Wanted is what processes have taken from this round, for the next to cover.
	Wanted []int `json:"wanted"`
	// Misses counts the searches in a row for missing changes, and Recheck is the next.
	Misses  int       `json:"misses"`
	Recheck time.Time `json:"recheck"`
}

// Answers reports whether the round spares a process a poll of its own.
func (r Round) Answers(numbers []int, since, now time.Time) bool {
	current := !r.At.Before(since) && !now.Before(r.At) && now.Before(r.Next)
	return current && len(union(r.Covers, numbers)) == len(r.Covers)
}

// Want returns the round with a note that a process is following the numbers.
func (r Round) Want(numbers []int) Round {
	r.Wanted = union(r.Wanted, numbers)
	return r
}

// Questions returns the numbers to ask the forge about now. A missing change
// costs a call of its own, so it backs off by itself.
func (r Round) Questions(since, now time.Time) []int {
	if r.At.Before(since) || !now.Before(r.Recheck) {
		return r.Wanted
	}
	return slices.DeleteFunc(slices.Clone(r.Wanted), func(number int) bool {
		_, covered := slices.BinarySearch(r.Covers, number)
		_, found := r.Found[number]
		return covered && !found
	})
}

// Then returns the round that follows from the forge's answer to the questions.
// Drafts ride along with ready changes, which costs nothing.
func (r Round) Then(questions []int, found map[int]change.Request, pace poll.Pace) Round {
	next := Round{At: pace.Now, Covers: r.Wanted, Found: found}
	if len(found) < len(questions) {
		next.Misses, next.Recheck = r.Misses+1, pace.After(pace.Backoff(r.Misses+1))
	} else if len(questions) < len(r.Wanted) {
		next.Misses, next.Recheck = r.Misses, r.Recheck
	}
	var ready, drafts bool
	for _, request := range found {
		ready = ready || request.State == change.Open && !request.Draft
		drafts = drafts || request.State == change.Open && request.Draft
	}
	switch {
	case !ready && drafts:
		next.Next = pace.After(draftSlowdown * pace.Interval)
	case !ready && next.Misses > 0:
		next.Next = next.Recheck
	default:
		next.Next = pace.After(pace.Interval)
	}
	return next
}

// Observe returns what the round saw of a change.
func (r Round) Observe(ref change.Ref) Observe {
	if request, ok := r.Found[ref.Number]; ok {
		return Observe{Change: ref, At: r.At, Request: &request}
	}
	return Observe{Change: ref, At: r.At, Missing: true,
		Failure: fmt.Sprintf("%s has no such %s, or hides it from this login. Check the link", ref.Host, ref.Kind.Noun())}
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
