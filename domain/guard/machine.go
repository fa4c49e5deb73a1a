package guard

import (
	"slices"

	"docket/domain"
	"docket/domain/policy"
)

// Stage is how far a guarded command has got.
type Stage string

// The stages. A stream that has no events has none.
const (
	Waiting Stage = "waiting"
	Running Stage = "running"
	Stopped Stage = "blocked"
	Done    Stage = "done"
)

// State is the history of one guarded command, or of one undo.
type State struct {
	Stage     Stage         `json:"stage"`
	Subject   Subject       `json:"subject,omitzero"`
	Ground    policy.Ground `json:"ground,omitempty"`
	Answer    Answer        `json:"answer,omitempty"`
	Snapshots []string      `json:"snapshots,omitempty"`
	Outcome   Finished      `json:"outcome,omitzero"`
	Restored  string        `json:"restored,omitempty"`
}

// Machine keeps a stream for each guarded command. policy.Decide makes the decisions,
// so a command here is the event to record, and the rule is their order.
var Machine = domain.Machine[State, domain.Event]{
	Kind:   "guard",
	Events: domain.NewCatalog(Asked{}, Answered{}, Passed{}, Blocked{}, Saved{}, Finished{}, Restored{}),
	Decide: decide,
	Apply:  apply,
}

func decide(s State, event domain.Event) ([]domain.Event, error) {
	var needs Stage
	switch event.(type) {
	case Answered:
		needs = Waiting
	case Saved, Finished:
		needs = Running
	}
	if s.Stage != needs {
		return nil, domain.Refuse("out-of-order", "%s cannot follow the stage %q of a guarded command. Run the command again.", event.Type(), s.Stage)
	}
	return []domain.Event{event}, nil
}

func apply(s State, event domain.Event) State {
	switch e := event.(type) {
	case Asked:
		s.Stage, s.Subject = Waiting, e.Subject
	case Answered:
		s.Stage, s.Answer = Stopped, e.Answer
		if e.Answer == Allowed {
			s.Stage = Running
		}
	case Passed:
		s.Stage, s.Subject, s.Ground = Running, e.Subject, e.Ground
	case Blocked:
		s.Stage, s.Subject, s.Ground = Stopped, e.Subject, e.Ground
	case Saved:
		s.Snapshots = append(slices.Clip(s.Snapshots), e.Snapshot)
	case Finished:
		s.Stage, s.Outcome = Done, e
	case Restored:
		s.Stage, s.Restored, s.Snapshots = Done, e.Snapshot, []string{e.Saved}
	}
	return s
}
