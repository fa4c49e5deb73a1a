package prflow

import (
	"context"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/prflow"
	"docket/forge"
)

// lingering is shorter than the time for which Pi waits for a hook.
const lingering = 5 * time.Minute

// poll keeps the time. Without a flow it sleeps until it is poked.
func (f *Flow) poll(ctx context.Context, s agent.Session) error {
	for complaint := ""; ; {
		var due <-chan time.Time
		err := f.pollOnce(ctx, s)
		if err == nil {
			complaint = ""
		} else if ctx.Err() == nil && err.Error() != complaint {
			complaint = err.Error()
			f.host.Notify(agent.Warning, "The PR flow cannot go on for now, and will keep trying. "+domain.Visible(complaint))
		}
		if state := f.state(); unfinished(state) || err != nil {
			due = f.engine.Clock.After(max(f.pause(state), forge.RetryAfter(err)))
		}
		select {
		case <-due:
		case <-f.poke:
		case <-ctx.Done():
			return nil
		}
	}
}

func (f *Flow) pollSoon() {
	select {
	case f.poke <- struct{}{}:
	default:
	}
}

func (f *Flow) pollOnce(ctx context.Context, s agent.Session) (err error) {
	defer engine.Recover("a poll", &err)
	if f.state().Grant == nil {
		return nil
	}
	return f.alone(ctx, s, func() error {
		now, err := f.host.Session(ctx)
		if err != nil {
			return err
		}
		return f.sync(ctx, s, activity(!now.Idle))
	})
}

// linger keeps a Pi with no UI, which is about to exit, for as long as the flow
// may soon conclude, and otherwise says how to go on.
func (f *Flow) linger(ctx context.Context, s agent.Session) error {
	for deadline := f.now().Add(lingering); ; {
		if err := f.syncAlone(ctx, s, agentIdle); err != nil {
			return err
		}
		state := f.state()
		if !state.MayConclude(f.now(), deadline) {
			if state.Live() {
				f.host.Notify(agent.Info, f.status(state, domain.Visible)+"\nThe flow runs only while Pi does. To go on later: pi --session "+s.ID)
			}
			return nil
		}
		if err := f.engine.Sleep(ctx, min(f.pause(state), deadline.Sub(f.now()))); err != nil {
			return err
		}
	}
}

// pause is the poll interval, or less if the window or the checks' grace ends first.
func (f *Flow) pause(state prflow.State) time.Duration {
	pause := time.Minute
	if config, err := f.engine.Config(); err == nil {
		pause = config.PollInterval.Duration
	}
	if state.Window != nil {
		for _, end := range []time.Time{state.Window.End, state.Head.Since.Add(prflow.CheckGrace)} {
			if left := end.Sub(f.now()); left > 0 {
				pause = min(pause, left)
			}
		}
	}
	return pause
}
