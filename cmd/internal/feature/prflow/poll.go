package prflow

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
func (k *Keeper) poll(ctx context.Context, _ agent.Session) error {
	k.poller.Run(ctx, func(err error) {
		for _, f := range k.where(unfinished) {
			f.complain(err)
		}
	})
	return nil
}

func (k *Keeper) startPolling() {
	k.poller = k.engine.NewPoller(k.subjects)
	k.engine.OnLoss(func(engine.Loss) { k.poller.Soon() })
}

func (k *Keeper) subjects(context.Context) (map[string]engine.Subject, error) {
	subjects := map[string]engine.Subject{}
	for _, f := range k.where(func(s prflow.State) bool { return unfinished(s) || len(s.Reports) > 0 }) {
		subjects[name+"/"+f.id] = engine.Subject{Paused: errors.Is(f.lastTrouble(), forge.ErrAuth), Check: f.check}
	}
	return subjects, nil
}

// pollSoon brings the next poll forward, and tries a failed login again.
func (f *Flow) pollSoon() { f.poller.Soon() }

func (f *Flow) check(ctx context.Context, _ time.Time, pace poll.Pace) (engine.Reading, error) {
	err := f.alone(ctx, func() error {
		now, err := f.host.Session(ctx)
		if err != nil {
			return err
		}
		var stopped bool
		f.locked(func() { stopped, f.stopped = f.stopped, false })
		if err := f.sync(ctx, activity(!now.Idle)); err != nil || !stopped || !now.Idle {
			return err
		}
		return f.remind(ctx)
	})
	if errors.Is(err, errGone) {
		err = nil
		f.showStatus()
	} else if ctx.Err() == nil {
		f.complain(err)
	}
	pace.Now = f.now()
	return engine.Reading{Next: nextPoll(f.state(), pace.Now, pace.After(pace.Interval)), Failure: err}, nil
}

func (f *Flow) lastTrouble() (trouble error) {
	f.locked(func() { trouble = f.trouble })
	return trouble
}

// complain tells the user of each trouble once, for as long as it lasts and however many flows have it.
func (f *Flow) complain(trouble error) {
	var before error
	var shared bool
	f.locked(func() {
		before, f.trouble = f.trouble, nil
		shared = slices.ContainsFunc(f.flows, func(other *Flow) bool { return sameTrouble(other.trouble, cmp.Or(trouble, before)) })
		f.trouble = trouble
	})
	switch {
	case shared:
	case trouble == nil && errors.Is(before, forge.ErrAuth):
		f.host.Notify(agent.Info, "The login works again, and the PR flow goes on.")
	case trouble == nil, sameTrouble(before, trouble):
	case errors.Is(trouble, forge.ErrAuth):
		f.host.Notify(agent.Warning, "The PR flow is paused until the login works. "+domain.Visible(trouble.Error())+
			"\nLog in, then run /pr-flow on. That, or the next start of this session, resumes it.")
	default:
		f.host.Notify(agent.Warning, "The PR flow cannot go on for now, and will keep trying. "+domain.Visible(trouble.Error()))
	}
}

func sameTrouble(a, b error) bool { return a != nil && b != nil && a.Error() == b.Error() }

// linger keeps a Pi with no UI, which is about to exit, for as long as a flow
// may soon conclude, and otherwise says how to go on.
func (k *Keeper) linger(ctx context.Context) error {
	for deadline := k.now().Add(lingering); ; {
		if err := each(k.live(), func(f *Flow) error { return f.syncAlone(ctx, agentIdle) }); err != nil {
			return err
		}
		hopeful := k.where(func(s prflow.State) bool { return s.MayConclude(k.now(), deadline) })
		if len(hopeful) == 0 {
			if len(k.live()) > 0 {
				k.host.Notify(agent.Info, k.status(domain.Visible)+"\n"+howToResume(k.session))
			}
			return nil
		}
		if err := k.engine.Sleep(ctx, min(k.pause(hopeful[0].state()), deadline.Sub(k.now()))); err != nil {
			return err
		}
	}
}

func (k *Keeper) pause(state prflow.State) time.Duration {
	interval, now := time.Minute, k.now()
	if config, err := k.engine.Config(); err == nil {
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
