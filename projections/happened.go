package projections

import (
	"slices"
	"time"

	"docket/domain/change"
	"docket/domain/prflow"
)

// Happened returns the forge's own time for what Docket found there, and for
// any other event the time at which it was recorded, or by which AsHappened knows it was over.
func (e Entry) Happened() time.Time {
	at := e.over
	switch event := e.Event().(type) {
	case prflow.Reviewed:
		if event.Verdict != change.Dismissed { // That keeps the time of the review itself.
			at = event.Time
		}
	case prflow.Commented:
		if !event.Edited() {
			at = event.Time
		}
	case prflow.Ended:
		at = event.Time
	default:
		if request := e.Request(); request != nil {
			at = request.Ended
		}
	}
	// Nothing is noticed before it happens, whatever the forge's clock says.
	if at.IsZero() || at.After(e.Time) {
		return e.Time
	}
	return at
}

// Undated reports whether the event is news from a forge that does not say when it happened.
func (e Entry) Undated() bool {
	switch event := e.Event().(type) {
	case prflow.Pushed:
		return event.Foreign
	case prflow.CheckFailed:
		return true
	}
	return false
}

// AsHappened returns entries that are in the log's order with each that Docket
// noticed late moved back to its place. The others keep their order, whatever the clock did.
func AsHappened(entries []Entry) []Entry {
	entries = slices.Clone(entries)
	var dated []Entry
	for i := range entries {
		entries[i] = entries[i].Decoded()
		if entries[i].Happened().Before(entries[i].Time) {
			dated = append(dated, entries[i])
		}
	}
	ordered := make([]Entry, 0, len(entries))
	for _, entry := range entries {
		entry.over = entry.overBy(dated)
		place, late := len(ordered), entry.Happened().Before(entry.Time)
		for late && place > 0 && entry.precedes(ordered[place-1]) {
			place--
		}
		ordered = slices.Insert(ordered, place, entry)
	}
	return ordered
}

// overBy returns the time of the first thing that came after somebody else's push, or the zero time.
// A push that was noticed late would otherwise seem to follow its own approval, or the merge.
func (e Entry) overBy(dated []Entry) (at time.Time) {
	pushed, _ := e.Event().(prflow.Pushed)
	for _, other := range dated {
		if !pushed.Foreign || other.Origin != e.Origin || other.Stream != e.Stream || other.Seq < e.Seq {
			continue
		}
		reviewed, _ := other.Event().(prflow.Reviewed)
		if (reviewed.Commit == pushed.Head || other.Ending() != "") && (at.IsZero() || other.Happened().Before(at)) {
			at = other.Happened()
		}
	}
	return at
}

// precedes compares whole seconds, which is all that most forges give. Within one, the end comes last.
func (e Entry) precedes(other Entry) bool {
	order := e.Happened().Truncate(time.Second).Compare(other.Happened().Truncate(time.Second))
	return order < 0 || order == 0 && other.Ending() != "" && e.Ending() == ""
}

// Ending says how a request or its flow ended, if the event reports that.
func (e Entry) Ending() string {
	if ended, ok := e.Event().(prflow.Ended); ok {
		return string(ended.Why)
	} else if request := e.Request(); request != nil && request.State != change.Open {
		return string(request.State)
	}
	return ""
}
