package prflow

import (
	"context"
	"errors"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/prflow"
	"docket/forge"
)

// ask returns the command that records the answer. With none, it records that
// and refuses, so that the question comes back.
func (k *Keeper) ask(ctx context.Context, s agent.Session, offer prflow.Offer) (prflow.Command, error) {
	if !s.HasUI {
		return offer.ByFlag()
	}
	offer.Refusal = k.refusalToMerge(ctx, offer)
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

// refusalToMerge is empty if the forge cannot be asked, since the merge itself then says why.
func (k *Keeper) refusalToMerge(ctx context.Context, offer prflow.Offer) string {
	client, err := k.forge(ctx, offer.Repo)
	if err == nil && offer.Settings.AutoMerge {
		err = client.VetMethod(ctx, offer.Settings.MergeMethod)
	}
	if failure, ok := errors.AsType[*forge.Error](err); ok && errors.Is(err, forge.ErrRefused) {
		return failure.Reason
	}
	return ""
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
