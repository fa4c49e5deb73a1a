package prflow

import (
	"context"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain/prflow"
	"docket/eventstore"
)

func (f *Flow) start(ctx context.Context, s agent.Session, reason string) error {
	f.locked(func() {
		f.scope, f.choice = eventstore.Scope{Session: s.ID}, readChoice(f.engine.Paths, s, prflow.Defaults())
		f.log = engine.Open(f.engine, prflow.Machine, s.ID, f.scope)
	})
	f.startPolling(s)
	defer f.offerTool(s)
	if f.engine.HasLog() {
		if err := f.resume(ctx, s, reason); err != nil && (f.on() || flagged(s)) {
			return err
		}
	}
	if f.on() {
		return f.chosen().problem
	}
	return nil
}

// resume takes up the session's flow. Its settings stay as they were granted,
// except for the flags that are given now and what now holds a merge.
func (f *Flow) resume(ctx context.Context, s agent.Session, reason string) error {
	state, err := f.stream().Load(ctx)
	if err == nil && flagged(s) && reason == "startup" && (state.Switch != nil || state.Declined != nil) {
		err = f.switchTo(ctx, s, true)
	}
	if err != nil || !state.Live() {
		return err
	}
	f.showStatus(state)
	if applyFlags(&state.Settings, s) != nil {
		return nil // The choice has the problem too.
	}
	return f.reconfigure(ctx, state.Settings)
}

func (f *Flow) reconfigure(ctx context.Context, settings prflow.Settings) error {
	state, chosen := f.state(), f.chosen()
	if !state.Live() || chosen.problem != nil {
		return nil
	}
	settings.AutoMerge, settings.RequireApproval = chosen.AutoMerge, chosen.RequireApproval
	settings.Bots, settings.HoldLabels = chosen.Bots, chosen.HoldLabels
	_, err := f.enter(ctx, state.Grant.Top)
	if err == nil {
		_, err = f.do(ctx, prflow.Configure{Settings: settings})
	}
	return err
}

func (f *Flow) chosen() (c choice) {
	f.locked(func() { c = f.choice })
	return c
}

// on reports whether the flow is switched on, with no I/O.
func (f *Flow) on() bool {
	s := f.state()
	if s.Switch != nil {
		return s.Switch.On && s.Declined == nil
	}
	return s.Live() || f.chosen().enabled && s.Declined == nil
}

// usable reports whether a flow is running or could be granted.
func (f *Flow) usable(s agent.Session) bool {
	return f.state().Live() || f.on() && f.chosen().problem == nil && (s.HasUI || flagged(s))
}

func (f *Flow) offerTool(s agent.Session) { f.host.SetTools(f.usable(s), toolName) }

func (f *Flow) prompt(_ context.Context, s agent.Session) (map[string]string, error) {
	f.retryStalled()
	f.beginRun()
	if !f.usable(s) {
		return nil, nil
	}
	return map[string]string{toolName: promptSection}, nil
}

// awaitsChange reports whether a change would start a flow.
func (f *Flow) awaitsChange() bool {
	return f.on() && !f.state().Live() && f.chosen().problem == nil && f.herald.Mode() == ""
}

func (f *Flow) afterTool(ctx context.Context, s agent.Session, call agent.ToolCall) (note string, err error) {
	switch {
	case f.awaitsChange():
		if trees := f.changedBy(s, call); len(trees) > 0 {
			f.cannotStart(f.alone(ctx, s, func() error {
				f.beginIfChanged(ctx, s, call, trees)
				return nil
			}))
		}
	case f.state().Live() && mayPublish(s, call):
		err = f.syncAlone(ctx, s, agentBusy)
	}
	return f.takeNotes(), err
}

func (f *Flow) settled(ctx context.Context, s agent.Session, outcome string) error {
	f.endRun()
	if !f.state().Live() || f.herald.Mode() != "" {
		return nil
	}
	if outcome != "completed" || s.HasUI {
		// The agent takes no prompt until this returns, so the forge is left to the poll.
		f.locked(func() { f.stopped = outcome == "completed" })
		f.pollSoon()
		return nil
	}
	if err := f.linger(ctx, s); err != nil {
		return err
	}
	return f.alone(ctx, s, func() error { return f.remind(ctx, s) })
}

// stop says what is left waiting. With no UI, linger has.
func (f *Flow) stop(_ context.Context, s agent.Session, reason string) error {
	if state := f.state(); s.HasUI && state.Live() && state.Request != nil && state.Owner == "" && reason != "reload" {
		f.host.Notify(agent.Info, "PR flow: "+state.Request.Ref.URL()+" is left waiting. "+howToResume(s))
	}
	return nil
}

func howToResume(s agent.Session) string {
	return "The flow runs only while its session is open. To go on later: pi --session " + s.ID
}
