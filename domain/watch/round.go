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
	// Covers lists the numbers that it speaks for. Those that are not Ready, Drafts or Ended
	// are missing. Most are open and stay so, and of those nothing more is kept. All lists are sorted.
	Covers []int                  `json:"covers"`
	Ready  []int                  `json:"ready"`
	Drafts []int                  `json:"drafts"`
	Ended  map[int]change.Request `json:"ended"`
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
		return has(r.Covers, number) && r.find(number) == nil
	})
}

// Then returns the round that follows from the forge's answer to the questions.
// Drafts ride along with ready changes, which costs nothing.
func (r Round) Then(questions []int, found map[int]change.Request, pace poll.Pace) Round {
	next := Round{At: pace.Now, Covers: r.Wanted, Ended: map[int]change.Request{}}
	if pace.Now.Before(r.Next) {
		// The others come back when r was to end, and this round may be over by then.
		next.Wanted = r.Wanted
	}
	if len(found) < len(questions) {
		next.Misses, next.Recheck = r.Misses+1, pace.After(pace.Backoff(r.Misses+1))
	} else if len(questions) < len(r.Wanted) {
		next.Misses, next.Recheck = r.Misses, r.Recheck
	}
	for _, number := range questions {
		switch request, ok := found[number]; {
		case !ok:
		case request.State != change.Open:
			next.Ended[number] = request
		case request.Draft:
			next.Drafts = append(next.Drafts, number)
		default:
			next.Ready = append(next.Ready, number)
		}
	}
	switch ready := len(next.Ready) > 0; {
	case !ready && len(next.Drafts) > 0:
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
	if request := r.find(ref.Number); request != nil {
		return Observe{Change: ref, At: r.At, Request: request}
	}
	return Observe{Change: ref, At: r.At, Missing: true,
		Failure: fmt.Sprintf("%s has no such %s, or hides it from this login. Check the link", ref.Host, ref.Kind.Noun())}
}

// These stand for any open request, and are never changed.
var anyReady, anyDraft = &change.Request{State: change.Open}, &change.Request{State: change.Open, Draft: true}

func (r Round) find(number int) *change.Request {
	if has(r.Ready, number) {
		return anyReady
	} else if has(r.Drafts, number) {
		return anyDraft
	} else if request, ok := r.Ended[number]; ok {
		return new(request)
	}
	return nil
}

func has(sorted []int, number int) bool {
	_, found := slices.BinarySearch(sorted, number)
	return found
}

func union(a, b []int) []int {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
