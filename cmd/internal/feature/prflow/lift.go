package prflow

import (
	"context"

	"docket/cmd/internal/agent"
	"docket/domain/prflow"
)

// lift ends the user's hold. Where the words may have been the model's, it asks first.
func (k *Keeper) lift(ctx context.Context, flows []*Flow, release prflow.Release) error {
	const keep, lift = "Keep the hold", "Lift the hold"
	if k.session.DialogsOnly {
		reply, err := k.host.Ask(ctx, agent.Question{
			Title:   "Lift your hold on the PR flow? It then merges as soon as nothing else blocks it.",
			Options: []agent.Option{{Label: keep}, {Label: lift, Approves: true}},
		})
		if reply.Choice != lift {
			k.host.Notify(agent.Info, heldText)
			return err
		}
	}
	return k.tellOf(ctx, flows, release, releasedText)
}
