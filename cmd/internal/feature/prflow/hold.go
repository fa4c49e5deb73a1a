package prflow

import (
	"context"
	"errors"

	"docket/cmd/internal/agent"
	"docket/domain/prflow"
	"docket/forge/local/git"
)

const (
	heldText     = "PR flow: on hold. It will not merge until you type /pr-flow release or /pr-flow merge."
	releasedText = "PR flow: your hold is lifted. /pr-flow status shows what else it waits for."
)

// hear reads what is typed in the chat, whatever the model makes of it.
func (f *Flow) hear(ctx context.Context, s agent.Session, input agent.Input) (handled bool, err error) {
	if !f.on() {
		return false, nil
	}
	switch stance, held := prflow.StanceOfChat(input.Text), f.state().Held != nil; {
	case stance == prflow.NotYet && !held:
		err = f.tellOf(ctx, s, prflow.Hold{By: "chat", Why: input.Text}, heldText)
	case stance == prflow.GoAhead && held && input.Source != "extension":
		err = f.tellOf(ctx, s, prflow.Release{By: "chat", Words: input.Text}, releasedText)
	}
	return false, err
}

func (f *Flow) holdForAgent(ctx context.Context, s agent.Session, args arguments) error {
	return f.tellOf(ctx, s, prflow.Hold{By: "agent", Why: args.Message}, heldText)
}

func (f *Flow) hold(ctx context.Context, s agent.Session, why string) error {
	return f.tellOf(ctx, s, prflow.Hold{By: "command", Why: why}, heldText)
}

func (f *Flow) release(ctx context.Context, s agent.Session) error {
	if f.state().Held == nil {
		f.host.Notify(agent.Info, "PR flow: you have no hold on it. /pr-flow merge overrules the others.")
		return nil
	}
	return f.tellOf(ctx, s, prflow.Release{By: "command"}, releasedText)
}

// tellOf does not wait for a poll that is under way, which may be about to merge.
func (f *Flow) tellOf(ctx context.Context, s agent.Session, command prflow.Command, text string) error {
	if !f.state().Live() {
		if _, err := f.enter(ctx, s.Dir); err != nil && !errors.Is(err, git.ErrNotRepository) {
			return err
		}
	}
	if _, err := f.do(ctx, command); err != nil {
		return err
	}
	f.host.Notify(agent.Info, text)
	f.pollSoon()
	return nil
}
