// Package prflow holds the rules by which a change goes from its first edit to
// its merge: the grant, the review window, whose reviews count, and the merge gate.
//
// Each flow has a stream of its own, from Granted to Ended, and State.Reasons says
// why it has not merged. Each session has one too, for what the user has said about
// flows in general. The first release kept a session's flows in that one as well.
package prflow

import (
	"docket/domain"
	"docket/domain/step"
)

// Machine is the PR flow's rules. A stream's id is that of its flow or its session.
var Machine = domain.Machine[State, Command]{
	Kind: "prflow",
	Events: domain.NewCatalog(
		Switched{}, Declined{}, Granted{}, Configured{}, Planned{}, Attempted{}, Finished{}, HandedOver{}, Reported{}, Relayed{}, Ended{},
		TakenOver{}, Restacked{}, Left{}, Held{}, Released{}, Ordered{}, Observed{}, Worked{}, Pushed{}, Readied{}, Redrafted{}, WindowStarted{},
		Reviewed{}, Commented{}, CommentSettled{}, CheckFailed{}, Conflicted{}, RerunWanted{}, BranchKept{},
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
