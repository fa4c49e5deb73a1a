package prflow

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain/prflow"
	"docket/eventstore"
)

func (k *Keeper) start(ctx context.Context, s agent.Session, reason string) error {
	k.session, k.own = s, engine.Open(k.engine, prflow.Machine, s.ID, eventstore.Scope{Session: s.ID})
	k.presence = presenceOf(k.engine, s.ID)
	k.locked(func() { k.choice = readChoice(k.engine.Paths, s, prflow.Defaults()) })
	k.startPolling()
	defer k.offerTool(s)
	if err := k.resume(ctx, s, reason); err != nil && (k.on() || flagged(s)) {
		return err
	}
	if k.on() {
		return k.chosen().problem
	}
	return nil
}

// resume takes up the session's flows. Their settings stay as they were granted, except for the flags
// that are given now. The files, which the agent may have edited, can only add to what holds a merge.
func (k *Keeper) resume(ctx context.Context, s agent.Session, reason string) error {
	err := k.load(ctx)
	if own := k.own.State(); err == nil && flagged(s) && reason == "startup" && (own.Switch != nil || own.Declined != nil) {
		err = k.remember(ctx, s.Dir, prflow.Switch{On: true})
	}
	if err != nil {
		return err
	}
	return each(k.live(), func(f *Flow) error {
		settings, chosen := f.state().Settings, f.chosen()
		if applyFlags(&settings, s) != nil || chosen.problem != nil {
			return nil // The choice has the problem too.
		}
		state, err := f.do(ctx, prflow.Configure{Settings: settings.HeldBy(chosen.Settings)})
		if err == nil && !state.Settings.SameNames(chosen.Settings) && k.firstTime(keptNames) {
			k.host.Notify(agent.Info, keptNames)
		}
		return err
	})
}

const keptNames = "PR flow: your settings name other bots, holdLabels or reviewers than were granted. A running flow keeps its own until you type /pr-flow on."

func (k *Keeper) chosen() (c choice) {
	k.locked(func() { c = k.choice })
	return c
}

// on reports, with no I/O, whether a change may start a flow.
func (k *Keeper) on() bool {
	switch own := k.own.State(); {
	case own.Declined != nil:
		return false
	case own.Switch != nil:
		return own.Switch.On
	}
	return k.chosen().enabled || len(k.live()) > 0
}

// mayBegin reports whether a flow could be granted.
func (k *Keeper) mayBegin(s agent.Session) bool {
	return k.on() && k.chosen().problem == nil && (s.HasUI || flagged(s))
}

func (k *Keeper) usable(s agent.Session) bool { return len(k.live()) > 0 || k.mayBegin(s) }

// Offered reports whether the model is told to leave its commits to the flow.
func (k *Keeper) Offered(s agent.Session) bool { return k.usable(s) }

func (k *Keeper) offerTool(s agent.Session) { k.host.SetTools(k.usable(s), toolName) }

func (k *Keeper) prompt(_ context.Context, s agent.Session) (map[string]string, error) {
	k.retryStalled()
	k.beginRun()
	if !k.usable(s) {
		return nil, nil
	}
	return map[string]string{toolName: promptSection}, nil
}

// awaitsChange reports whether a change that belongs to no flow would start one.
func (k *Keeper) awaitsChange() bool {
	return k.on() && k.chosen().problem == nil && !k.inHerald()
}

func (k *Keeper) afterTool(ctx context.Context, s agent.Session, call agent.ToolCall) (note string, err error) {
	trees := k.changedBy(s, call)
	if len(k.live()) > 0 && mayPublish(s, call) {
		if f := k.inHand(ctx); f != nil {
			err = f.syncAlone(ctx, agentBusy)
		}
	}
	for _, t := range trees {
		err = errors.Join(err, k.draftNext(ctx, s, t))
	}
	if k.awaitsChange() && slices.ContainsFunc(trees, func(t tree) bool { return k.atWorkIn(ctx, t.top) == nil }) {
		k.cannotStart(k.inTurn(ctx, func() error { return k.beginIfChanged(ctx, s, call, trees) }))
	}
	return k.takeNotes(), err
}

func (k *Keeper) settled(ctx context.Context, s agent.Session, outcome string) error {
	k.endRun()
	if k.inHerald() {
		return nil
	}
	k.markWork(ctx)
	if outcome != "completed" || s.HasUI {
		// The agent takes no prompt until this returns, so the forge is left to the poll.
		inHand := k.inHand(ctx)
		for _, f := range k.where(unfinished) {
			if f == inHand || f.awaitedAgent() {
				k.locked(func() { f.stopped = outcome == "completed" })
				f.pollSoon()
			}
		}
		return nil
	}
	if err := k.linger(ctx); err != nil {
		return err
	}
	return each(k.live(), func(f *Flow) error { return f.alone(ctx, func() error { return f.remind(ctx) }) })
}

// stop says what is left waiting. With no UI, linger has.
func (k *Keeper) stop(_ context.Context, s agent.Session, reason string) error {
	defer k.presence.Release()
	if !s.HasUI || reason == "reload" {
		return nil
	}
	links := map[string][]string{}
	for _, f := range k.where(func(s prflow.State) bool { return s.Live() && s.Request != nil && s.Owner == "" }) {
		how := f.howToGoOn()
		links[how] = append(links[how], "PR flow: "+f.state().Request.Ref.URL()+" is left waiting.")
	}
	for _, how := range slices.Sorted(maps.Keys(links)) {
		k.host.Notify(agent.Info, strings.Join(links[how], "\n")+" "+how)
	}
	return nil
}

func (f *Flow) howToGoOn() string {
	resume := "A new session in the clone can take it over, or resume this one: " + f.session.Resume()
	switch {
	case !f.state().Settings.Unattended:
		return "It merges only while a session has it open. " + resume
	case !Served(f.engine):
		return "It is unattended, but goes on only once you start docket serve. " + resume
	}
	return "It is unattended, so docket serve goes on with it. What needs the agent or you waits in docket inbox."
}
