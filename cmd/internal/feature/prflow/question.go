package prflow

import (
	"context"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/prflow"
)

// ask returns the command that records the answer. With none, it records that
// and refuses, so that the question comes back.
func (k *Keeper) ask(ctx context.Context, s agent.Session, offer prflow.Offer) (prflow.Command, error) {
	if !s.HasUI {
		return offer.ByFlag()
	}
	question := agent.Question{Title: offer.Question(), Warnings: offer.Warnings(), Detail: advice.After(offer.Terms(), "offer")}
	for _, label := range offer.Options() {
		question.Options = append(question.Options, agent.Option{Label: label, Approves: label != prflow.Deny})
	}
	choice, err := k.choose(ctx, question, prflow.Deny)
	if err != nil || choice != "" {
		return offer.Answer(choice), err
	}
	if err := k.remember(ctx, offer.Top, offer.Answer("")); err != nil {
		return nil, err
	}
	return nil, domain.Refuse("unanswered", "Nobody was there to answer its question, which is not a refusal. The changes stay uncommitted, and it asks again after the user's next prompt.")
}

// choose returns the option chosen, refusal for Esc, and "" if nobody answered
// in time. Switching the flow off withdraws the question.
func (k *Keeper) choose(ctx context.Context, question agent.Question, refusal string) (string, error) {
	config, _ := k.engine.Config() // The defaults come with an error, which the guard reports.
	question.Timeout = config.AskTimeout.Duration
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	k.locked(func() { k.withdraw = withdraw })
	reply, err := k.host.Ask(ctx, question)
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if reply.Dismissed {
		return refusal, err
	}
	return reply.Choice, err
}
