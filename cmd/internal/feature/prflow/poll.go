package prflow

import (
	"context"
	"errors"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/poll"
	"docket/domain/prflow"
	"docket/forge"
)

// lingering is shorter than the time for which Pi waits for a hook.
const lingering = 5 * time.Minute

// poll keeps the time.
func (f *Flow) poll(ctx context.Context, _ agent.Session) error {
	f.poller.Run(ctx, func(err error) {
		if unfinished(f.state()) {
			f.complain(err)
		}
	})
	return nil
}

func (f *Flow) startPolling(s agent.Session) {
	check := func(ctx context.Context, _ time.Time, pace poll.Pace) (engine.Reading, error) {
		return f.check(ctx, s, pace), nil
	}
	f.poller = f.engine.NewPoller(func(context.Context) (map[string]engine.Subject, error) {
		state := f.state()
		if state.Grant == nil {
			f.showStatus(state) // the flow may have been lost with the log
			return nil, nil
		}
		trouble := f.lastTrouble()
		paused := errors.Is(trouble, forge.ErrAuth) || trouble == nil && !unfinished(state)
		return map[string]engine.Subject{name: {Paused: paused, Check: check}}, nil
	})
	f.engine.OnLoss(func(engine.Loss) { f.pollSoon() })
}

// pollSoon brings the next poll forward, and tries a failed login again.
func (f *Flow) pollSoon() { f.poller.Soon() }

func (f *Flow) check(ctx context.Context, s agent.Session, pace poll.Pace) engine.Reading {
	err := f.alone(ctx, s, func() error {
		now, err := f.host.Session(ctx)
		if err != nil {
			return err
		}
		var stopped bool
		f.locked(func() { stopped, f.stopped = f.stopped, false })
		if err := f.sync(ctx, s, activity(!now.Idle)); err != nil || !stopped || !now.Idle {
			return err
		}
		return f.remind(ctx, s)
	})
	if ctx.Err() == nil {
		f.complain(err)
	}
	pace.Now = f.now()
	return engine.Reading{Next: nextPoll(f.state(), pace.Now, pace.After(pace.Interval)), Failure: err}
}

func (f *Flow) lastTrouble() (trouble error) {
	f.locked(func() { trouble = f.trouble })
	return trouble
}

// complain tells the user of each trouble once, for as long as it lasts.
func (f *Flow) complain(trouble error) {
	var before error
	f.locked(func() { before, f.trouble = f.trouble, trouble })
	switch {
	case trouble == nil && errors.Is(before, forge.ErrAuth):
		f.host.Notify(agent.Info, "The login works again, and the PR flow goes on.")
	case trouble == nil, before != nil && before.Error() == trouble.Error():
	case errors.Is(trouble, forge.ErrAuth):
		f.host.Notify(agent.Warning, "The PR flow is paused until the login works. "+domain.Visible(trouble.Error())+
			"\nLog in, then run /pr-flow on. That, or the next start of this session, resumes it.")
	default:
		f.host.Notify(agent.Warning, "The PR flow cannot go on for now, and will keep trying. "+domain.Visible(trouble.Error()))
	}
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
				f.host.Notify(agent.Info, f.status(state, domain.Visible)+"\n"+howToResume(s))
			}
			return nil
		}
		if err := f.engine.Sleep(ctx, min(f.pause(state), deadline.Sub(f.now()))); err != nil {
			return err
		}
	}
}

func (f *Flow) pause(state prflow.State) time.Duration {
	interval, now := time.Minute, f.now()
	if config, err := f.engine.Config(); err == nil {
		interval = config.PollInterval.Duration
	}
	return nextPoll(state, now, now.Add(interval)).Sub(now)
}

// nextPoll is the regular one, unless the window or the checks' grace ends first.
func nextPoll(state prflow.State, now, regular time.Time) time.Time {
	next := regular
	if state.Window != nil {
		for _, end := range []time.Time{state.Window.End, state.Head.Since.Add(prflow.CheckGrace)} {
			if end.After(now) && end.Before(next) {
				next = end
			}
		}
	}
	return next
}
