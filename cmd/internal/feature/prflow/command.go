package prflow

import (
	"context"
	"errors"
	"strings"
	"time"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/prflow"
)

// statusTimeout bounds the fresh reads for /pr-flow status.
const statusTimeout = 10 * time.Second

func (k *Keeper) command(ctx context.Context, s agent.Session, args string) error {
	if err := k.load(ctx); err != nil {
		return err
	}
	word, rest, _ := strings.Cut(args, " ")
	rest = strings.TrimSpace(rest)
	switch strings.ToLower(word) {
	case "hold":
		return k.hold(ctx, rest)
	case "release":
		return k.release(ctx, rest)
	case "merge":
		return k.merge(ctx, s, rest)
	case "take":
		return k.take(ctx, s, rest)
	case "include":
		return k.include(ctx, s, rest)
	}
	switch strings.ToLower(args) {
	case "on":
		return k.turnOn(ctx, s)
	case "off":
		return k.turnOff(ctx, s)
	case "", "status":
		return k.showReasons(ctx)
	}
	return domain.Refuse("usage", "There is no /pr-flow %s. Use /pr-flow on, off, status, hold, release, merge, include or take.", domain.OneLine(args))
}

func (k *Keeper) turnOn(ctx context.Context, s agent.Session) error {
	defer k.offerTool(s)
	chosen := readChoice(k.engine.Paths, s, prflow.Defaults())
	if chosen.problem != nil {
		return chosen.problem
	}
	k.locked(func() { k.choice = chosen })
	if err := k.remember(ctx, s.Dir, prflow.Switch{On: true}); err != nil {
		return err
	}
	err := each(k.live(), func(f *Flow) error {
		defer f.pollSoon()
		// A running flow keeps what neither the settings nor the flags name.
		configure := prflow.Configure{Settings: readChoice(k.engine.Paths, s, f.state().Settings).Settings}
		if s.DialogsOnly {
			return f.offerSettings(ctx, configure)
		}
		_, err := f.do(ctx, configure)
		return err
	})
	if err == nil {
		k.host.Notify(agent.Info, k.status(domain.Visible))
	}
	return err
}

// turnOff does not wait for an act that is under way, but none follows it.
func (k *Keeper) turnOff(ctx context.Context, s agent.Session) error {
	defer k.offerTool(s)
	if err := k.remember(ctx, s.Dir, prflow.Switch{}); err != nil {
		return err
	}
	k.locked(func() { k.withdraw() })
	k.forgetTrees()
	text := "The PR flow is off."
	for _, f := range k.live() {
		state, err := f.end(ctx)
		if err != nil {
			return err
		} else if state.Request != nil {
			text += " Its grant has ended, and " + state.Request.Ref.URL() + " stays as it is."
		}
		if state.Seen.Queued {
			text += " It is still in the merge queue, so stop it on the forge."
		}
	}
	k.host.Notify(agent.Info, text)
	return each(k.where(prflow.State.CleanUpDue), func(f *Flow) error {
		_, err := f.do(ctx, prflow.KeepBranch{Why: "The PR flow is off."})
		return err
	})
}

// end leaves the flow's hold to the session, whose next flow may take up the same request.
func (f *Flow) end(ctx context.Context) (prflow.State, error) {
	if f.state().Enqueued() { // A merge queue would go on without the grant.
		_ = f.alone(ctx, func() error { // It ends all the same, and the user is told if it is still queued.
			_, left := f.execute(ctx, prflow.LeaveQueue{})
			_, ended := f.do(ctx, prflow.End{})
			return errors.Join(left, ended)
		})
	}
	state, err := f.do(ctx, prflow.End{})
	if err == nil && state.Held != nil {
		err = f.remember(ctx, f.scope.Repo, prflow.Hold(*state.Held))
	}
	return state, err
}

func (k *Keeper) showReasons(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	var lines []string
	for _, f := range k.live() {
		if err := f.syncAlone(ctx, agentBusy); err != nil {
			lines = []string{"This is as of the last read, because a fresh one failed: " + domain.OneLine(err.Error())}
		} else if f.lastTrouble() != nil {
			f.pollSoon()
		}
	}
	lines = append(lines, k.status(domain.Visible))
	for _, f := range k.live() {
		for _, comment := range f.state().Comments {
			if !comment.Role.Heard() {
				lines = append(lines, "Kept from the agent: "+outsiderLine(comment.Commented))
			}
		}
	}
	k.host.Notify(agent.Info, strings.Join(lines, "\n"))
	return nil
}
