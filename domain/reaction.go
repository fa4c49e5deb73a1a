package domain

import "fmt"

// ReactionFailed records that a reaction gave up on an event and moved on.
type ReactionFailed struct {
	Reaction string `json:"reaction" log:"name"`
	// Seq is the event that it could not handle.
	Seq   int64  `json:"seq"`
	Error string `json:"error" log:"text"`
}

// Type implements Event.
func (ReactionFailed) Type() string { return "reaction.failed" }

func (e ReactionFailed) String() string {
	return fmt.Sprintf("%s gave up on event %d: %s", e.Reaction, e.Seq, e.Error)
}

// Failures keeps a stream of failures for each reaction. Its state counts them.
var Failures = Machine[int, ReactionFailed]{
	Kind:   "reaction",
	Events: NewCatalog(ReactionFailed{}),
	Decide: func(_ int, failure ReactionFailed) ([]Event, error) { return []Event{failure}, nil },
	Apply:  func(count int, _ Event) int { return count + 1 },
}
