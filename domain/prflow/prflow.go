// Package prflow holds the rules by which a change goes from its first edit to
// its merge: the grant, the review window, whose reviews count, and the merge gate.
//
// A stream belongs to one session and holds its flows one after another, each
// from Granted to Ended. State.Reasons says why the present one has not merged.
package prflow

import (
	"docket/domain"
	"docket/domain/step"
)

// Machine is the PR flow's rules. A stream's id is that of its session.
var Machine = domain.Machine[State, Command]{
	Kind: "prflow",
	Events: domain.NewCatalog(
		Switched{}, Declined{}, Granted{}, Configured{}, Planned{}, Attempted{}, Finished{}, HandedOver{}, Reported{}, Relayed{}, Ended{},
		Left{}, Held{}, Released{}, Ordered{}, Observed{}, Worked{}, Pushed{}, Readied{}, Redrafted{}, WindowStarted{},
		Reviewed{}, Commented{}, CommentSettled{}, CheckFailed{}, Conflicted{},
	).With(step.Events),
	Decide: decide,
	Apply:  apply,
}

// Command is something that a flow is asked to do or to take note of.
type Command interface {
	decide(*decision) error
}

// decision gathers a command's events. Its State includes them, so that each
// rule sees what the rules before it have found.
type decision struct {
	State
	events []domain.Event
}

func decide(s State, command Command) ([]domain.Event, error) {
	d := &decision{State: s}
	if err := command.decide(d); err != nil {
		return nil, err
	}
	return d.events, nil
}

func (d *decision) emit(events ...domain.Event) {
	for _, e := range events {
		d.State, d.events = apply(d.State, e), append(d.events, e)
	}
}
