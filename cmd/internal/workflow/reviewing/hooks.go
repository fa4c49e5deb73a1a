package reviewing

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"docket/cmd/internal/workflow"
	"docket/domain"
	"docket/domain/prflow"
	"docket/eventstore"
	"docket/forge/git"
)

func (f *Flow) start(ctx context.Context, s workflow.Session, reason string) error {
	f.locked(func() {
		f.origin, f.choice = eventstore.Origin{Session: s.ID}, readChoice(f.engine.Paths, s)
		f.log = workflow.Open(f.engine, prflow.Machine, s.ID, f.origin)
	})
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
// except for the flags that are given now and an auto-merge that is now off.
func (f *Flow) resume(ctx context.Context, s workflow.Session, reason string) error {
	state, err := f.stream().Load(ctx)
	if err == nil && flagged(s) && reason == "startup" && (state.Switch != nil || state.Declined != nil) {
		err = f.switchTo(ctx, s, true)
	}
	if err != nil || !state.Live() {
		return err
	}
	f.showStatus(state)
	return f.reconfigure(ctx, s)
}

func (f *Flow) reconfigure(ctx context.Context, s workflow.Session) error {
	state, chosen := f.state(), f.chosen()
	if !state.Live() || chosen.problem != nil {
		return nil
	}
	settings := state.Settings
	settings.AutoMerge, settings.Bots = chosen.AutoMerge, chosen.Bots
	err := applyFlags(&settings, s)
	if err == nil {
		_, err = f.enter(ctx, state.Grant.Top)
	}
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
func (f *Flow) usable(s workflow.Session) bool {
	return f.state().Live() || f.on() && f.chosen().problem == nil && (s.HasUI || flagged(s))
}

func (f *Flow) offerTool(s workflow.Session) { f.host.SetTools(f.usable(s), toolName) }

func (f *Flow) prompt(_ context.Context, s workflow.Session) (map[string]string, error) {
	if f.locked(func() { f.stalled = false }); !f.usable(s) {
		return nil, nil
	}
	return map[string]string{toolName: promptSection}, nil
}

// awaitsChange reports whether the call could be the one that starts a flow.
func (f *Flow) awaitsChange(call workflow.ToolCall) bool {
	var stalled bool
	f.locked(func() { stalled = f.stalled })
	reads := slices.Contains([]string{"read", "grep", "find", "ls", toolName}, call.Name)
	return f.on() && !reads && !stalled && !f.state().Live() && f.chosen().problem == nil && f.herald.Mode() == ""
}

// beforeTool never blocks a call: trouble only keeps the flow from starting.
func (f *Flow) beforeTool(ctx context.Context, s workflow.Session, call workflow.ToolCall) error {
	if f.awaitsChange(call) {
		if err := f.lookBefore(ctx, s, call); !errors.Is(err, git.ErrNotRepository) {
			f.stall(err)
		}
	}
	return nil
}

func (f *Flow) afterTool(ctx context.Context, s workflow.Session, call workflow.ToolCall) (note string, err error) {
	switch {
	case f.awaitsChange(call):
		f.stall(f.alone(ctx, s, func() error { return f.beginIfChanged(ctx, s) }))
	case f.state().Live() && mayPublish(call):
		err = f.alone(ctx, s, func() error { return f.sync(ctx, s, agentBusy) })
	}
	return f.takeNotes(), err
}

// mayPublish picks the commands that are worth a look at once. The next poll
// finds whatever it misses.
func mayPublish(call workflow.ToolCall) bool {
	var input struct{ Command string }
	_ = json.Unmarshal(call.Input, &input) // Other tools have no command.
	return slices.ContainsFunc(strings.Fields(input.Command), func(word string) bool {
		return slices.Contains([]string{"push", "gh", "glab", "tea"}, strings.Trim(word, `;&|()"'`))
	})
}

// stall puts off starting until the agent's next run, and says why, once.
func (f *Flow) stall(err error) {
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	f.locked(func() { f.stalled = true })
	if text := "The PR flow has not started. " + domain.Visible(err.Error()); f.firstTime(text) {
		f.host.Notify(workflow.Warning, text)
		if f.note(text); domain.RefusalCode(err) != "no-ui" {
			f.note("Once that is mended, call pr_flow publish.")
		}
	}
}

func (f *Flow) settled(ctx context.Context, s workflow.Session, outcome string) error {
	if !f.state().Live() || f.herald.Mode() != "" {
		return nil
	}
	if f.pollSoon(); outcome != "completed" {
		return nil
	}
	return f.alone(ctx, s, func() error {
		// With no UI, Pi is about to exit.
		if !s.HasUI {
			if err := f.sync(ctx, s, agentIdle); err != nil {
				return err
			}
		}
		return f.remind(ctx, s)
	})
}
