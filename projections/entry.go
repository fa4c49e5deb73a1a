// Package projections reads the log back. It holds what every reader shares:
// entries, the kinds of stream, and replay. Below it, table derives tables from
// the log, query finds events with them, and answer and verify build on queries.
package projections

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/journal"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/eventstore"
)

// Entry is an event of the local log or of a team's.
type Entry struct {
	// Origin is the machine that forwarded it, and empty in the local log.
	Origin string `json:"origin,omitempty"`
	eventstore.Record
	// Proof comes with the first event of each log in a whole export.
	Proof *Proof `json:"proof,omitempty"`

	event domain.Event
	// over is set by AsHappened, for an Undated event.
	over time.Time
}

// Event returns the decoded event, or nil if this release cannot read it.
func (e Entry) Event() domain.Event {
	if e.event == nil {
		e.event, _ = Catalog().Decode(e.Type, e.Data)
	}
	return e.event
}

// Decoded returns the entry with its event kept, for those who ask repeatedly.
func (e Entry) Decoded() Entry {
	e.event = e.Event()
	return e
}

// Summary says in one inert line what happened.
func (e Entry) Summary() string {
	event := e.Event()
	if answered, ok := event.(guard.Answered); ok {
		return domain.OneLine(strings.Replace(answered.String(), "the user", e.Who(), 1))
	} else if _, ok := event.(fmt.Stringer); ok {
		return domain.OneLine(fmt.Sprint(event) + e.from()) // Unlike String, Sprint survives an event that was edited.
	}
	return domain.OneLine(string(e.Data))
}

// Quote returns what somebody wrote that Summary leaves out. It is untrusted.
func (e Entry) Quote() string {
	switch event := e.Event().(type) {
	case prflow.Commented:
		return event.Body
	case prflow.Attempted:
		return event.Step().Text()
	case prflow.Planned:
		if len(event.Steps) == 1 {
			return event.Steps[0].Text()
		}
	case prflow.CheckFailed:
		return event.Summary
	case guard.Asked:
		return event.Command
	case guard.Passed:
		return event.Command
	case guard.Blocked:
		return event.Command
	case step.Finished:
		_, rest, _ := strings.Cut(event.Detail, "\n")
		return rest
	}
	return ""
}

// Tone is how an event should strike a reader. Most have none.
type Tone string

// The tones.
const (
	Asking  Tone = "asking"
	Good    Tone = "good"
	Trouble Tone = "trouble"
)

// Tone returns the event's tone.
func (e Entry) Tone() Tone {
	judge := func(good bool) Tone { return map[bool]Tone{true: Good, false: Trouble}[good] }
	switch event := e.Event().(type) {
	case herald.Proposed, guard.Asked, prflow.HandedOver, prflow.Commented, prflow.Held:
		return Asking
	case herald.Approved, prflow.Granted, prflow.Ordered, watch.Merged:
		return Good
	case guard.Blocked, prflow.Declined, prflow.CheckFailed, prflow.Conflicted, watch.Paused, watch.Stalled, domain.ReactionFailed,
		journal.Unpermitted:
		return Trouble
	case guard.Answered:
		return judge(event.Answer == guard.Allowed)
	case herald.Ended:
		return judge(event.Outcome == herald.Completed)
	case step.Finished:
		return judge(event.Outcome == step.Done)
	case prflow.Finished:
		return judge(event.Outcome == step.Done)
	case prflow.Reviewed:
		return judge(event.Verdict == change.Approved)
	case prflow.Ended:
		return judge(event.Why == prflow.Merged)
	}
	return ""
}

// Begins returns the id of the run or guarded command that the event begins, if any.
func (e Entry) Begins() string {
	kind, id, _ := strings.Cut(e.Stream, "/")
	if e.Version == 1 && (kind == herald.Machine.Kind || kind == guard.Machine.Kind) {
		return id
	}
	return ""
}

// Proposal returns the id of the proposal that the event is about, if any.
func (e Entry) Proposal() string {
	switch event := e.Event().(type) {
	case herald.Proposed:
		return event.ID
	case herald.Replied:
		return event.Proposal
	case herald.Reported:
		return event.Proposal
	case herald.Approved:
		return event.Proposal
	case prflow.Planned:
		return event.Proposal
	}
	at, _ := e.Step()
	return at.Proposal
}

// Step says which step the event is about, if it is about one.
func (e Entry) Step() (step.Position, bool) {
	switch event := e.Event().(type) {
	case step.Attempted:
		return event.Position, true
	case step.Built:
		return event.Position, true
	case step.Finished:
		return event.Position, true
	}
	return step.Position{}, false
}

// Request returns the request that the event reports as opened or ended, if any.
func (e Entry) Request() *change.Request {
	switch event := e.Event().(type) {
	case step.Finished:
		return event.Request
	case guard.Finished:
		if len(event.Merged) > 0 {
			return &event.Merged[0].Request
		}
	case watch.Merged:
		return &event.Request
	case watch.Abandoned:
		return &event.Request
	case prflow.Read:
		return &event.Request
	}
	return nil
}

// In reports whether the event is in a stream of that kind.
func (e Entry) In(kind string) bool { return strings.HasPrefix(e.Stream, kind+"/") }

// Address identifies an entry within a team's logs.
type Address struct {
	origin string
	seq    int64
}

// Address returns the entry's address.
func (e Entry) Address() Address { return Address{e.Origin, e.Seq} }

// Chronologically orders entries, and one origin's by sequence whatever its clock did.
func Chronologically(a, b Entry) int {
	if a.Origin == b.Origin {
		return cmp.Compare(a.Seq, b.Seq)
	}
	return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.Origin, b.Origin))
}

// Last returns the last event of type E among the entries, or nil.
func Last[E domain.Event](entries []Entry) (found *E) {
	for _, entry := range entries {
		if event, ok := entry.Event().(E); ok {
			found = &event
		}
	}
	return found
}
