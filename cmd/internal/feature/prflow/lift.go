package prflow

import (
	"context"

	"docket/cmd/internal/agent"
	"docket/domain"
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

// offerSettings asks before a running flow's terms change, since the model may have
// written both the file and the command that reads it.
func (f *Flow) offerSettings(ctx context.Context, configure prflow.Configure) error {
	const keep, use = "Keep its settings", "Use the new settings"
	state := f.state()
	events, err := prflow.Machine.Decide(state, configure)
	if err != nil || len(events) == 0 {
		return err
	}
	reply, err := f.host.Ask(ctx, agent.Question{
		Title:   "Change the settings of the PR flow on " + domain.OneLine(state.Grant.Branch) + "?",
		Detail:  "Now: " + state.Settings.String() + "\nNew: " + prflow.Machine.Apply(state, events[0]).Settings.String(),
		Options: []agent.Option{{Label: keep}, {Label: use, Approves: true}},
	})
	if reply.Choice == use {
		_, err = f.do(ctx, configure)
	}
	return err
}
