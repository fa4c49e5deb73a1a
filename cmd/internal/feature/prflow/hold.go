package prflow

import (
	"context"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain/prflow"
)

const (
	heldText     = "PR flow: on hold. It will not merge until you type /pr-flow release or /pr-flow merge."
	releasedText = "PR flow: your hold is lifted. /pr-flow status shows what else it waits for."
)

// hear reads what is typed in the chat, whatever the model makes of it. It is about all the session's flows.
func (k *Keeper) hear(ctx context.Context, s agent.Session, input agent.Input) (handled bool, err error) {
	live := k.live()
	if !k.on() && len(live) == 0 {
		return false, nil
	}
	k.nameAfter(s, input)
	switch stance, held := prflow.StanceOfChat(input.Text), k.countHeld(live); {
	case stance == prflow.NotYet && held < max(len(live), 1):
		err = k.tellOf(ctx, live, prflow.Hold{By: "chat", Why: input.Text}, heldText)
	case stance == prflow.GoAhead && held > 0 && input.Source != "extension":
		err = k.lift(ctx, live, prflow.Release{By: "chat", Words: input.Text})
	}
	return false, err
}

// countHeld counts, with no flows, the hold that waits for the next.
func (k *Keeper) countHeld(flows []*Flow) (held int) {
	if len(flows) == 0 && k.own.State().Held != nil {
		return 1
	}
	for _, f := range flows {
		if f.state().Held != nil {
			held++
		}
	}
	return held
}

// namedOrAll returns every live flow unless one is named.
func (k *Keeper) namedOrAll(given string) ([]*Flow, error) {
	if given == "" {
		return k.live(), nil
	}
	f, err := k.named(given)
	return []*Flow{f}, err
}

func (k *Keeper) holdForAgent(ctx context.Context, args arguments) error {
	flows, err := k.namedOrAll(string(args.Request))
	if err != nil {
		return err
	}
	return k.tellOf(ctx, flows, prflow.Hold{By: "agent", Why: args.Message}, heldText)
}

// hold takes a first word for a request only if it is written as one: "hold 2 days" holds them all.
func (k *Keeper) hold(ctx context.Context, why string) error {
	flows := k.live()
	first, rest, _ := strings.Cut(why, " ")
	if f, err := k.named(first); err == nil && (rest == "" || strings.ContainsAny(first, "#!/")) {
		flows, why = []*Flow{f}, strings.TrimSpace(rest)
	}
	return k.tellOf(ctx, flows, prflow.Hold{By: "command", Why: why}, heldText)
}

func (k *Keeper) release(ctx context.Context, given string) error {
	flows, err := k.namedOrAll(given)
	if err != nil {
		return err
	} else if k.countHeld(flows) == 0 {
		k.host.Notify(agent.Info, "PR flow: you have no hold on it. /pr-flow merge overrules the others.")
		return nil
	}
	return k.lift(ctx, flows, prflow.Release{By: "command"})
}

// tellOf gives the flows a command or, with none, the session. It does not wait for
// a poll that is under way, which may be about to merge.
func (k *Keeper) tellOf(ctx context.Context, flows []*Flow, command prflow.Command, text string) error {
	err := each(flows, func(f *Flow) error {
		defer f.pollSoon()
		_, err := f.do(ctx, command)
		return err
	})
	if len(flows) == 0 {
		err = k.remember(ctx, k.session.Dir, command)
	}
	if err == nil {
		k.host.Notify(agent.Info, text)
	}
	return err
}
