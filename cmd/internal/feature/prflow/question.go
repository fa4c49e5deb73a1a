package prflow

import (
	"context"
	"time"

	"docket/cmd/internal/agent"
	"docket/domain/prflow"
)

// dialogTimeout is how long the agent's work waits for a grant.
const dialogTimeout = 4 * time.Minute

func (f *Flow) ask(ctx context.Context, s agent.Session, offer prflow.Offer) (prflow.Command, error) {
	if !s.HasUI {
		return offer.ByFlag()
	}
	question := agent.Question{Title: offer.Question(), Warnings: offer.Warnings(), Detail: advice.After(offer.Terms(), "offer"), Timeout: dialogTimeout}
	for _, label := range offer.Options() {
		question.Options = append(question.Options, agent.Option{Label: label, Approves: label != prflow.Deny})
	}
	reply, err := f.host.Ask(ctx, question)
	if reply.Dismissed {
		reply.Choice = prflow.Deny
	}
	return offer.Answer(reply.Choice), err
}
