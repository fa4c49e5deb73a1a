package prflow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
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

// run keeps the time, while the user is asked about the flows that were waiting.
func (k *Keeper) run(ctx context.Context, s agent.Session) error {
	var greeting sync.WaitGroup
	defer greeting.Wait()
	greeting.Go(func() {
		k.markWork(ctx)
		if err := k.greet(ctx, s); err != nil && ctx.Err() == nil {
			k.host.Notify(agent.Warning, "Docket could not go on with the PR flows that wait in this clone. "+domain.Visible(err.Error()))
		}
	})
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
		subjects[f.subject()] = engine.Subject{Paused: errors.Is(f.lastTrouble(), forge.ErrAuth), Check: f.check}
	}
	if k.presence.File() != nil {
		_, _ = k.presence.Try() // Its file may have been deleted, and the next step tries again.
	}
	return subjects, nil
}

// pollSoon brings the next poll forward, and tries a failed login again.
func (f *Flow) pollSoon() { f.poller.SoonFor(f.subject()) }

func (f *Flow) subject() string { return name + "/" + f.id }

func (f *Flow) check(ctx context.Context, since time.Time, pace poll.Pace) (engine.Reading, error) {
	err := f.poll(ctx, since, pace.Interval)
	if errors.Is(err, errGone) {
		err = nil
		f.showStatus()
	} else if ctx.Err() == nil {
		f.complain(err)
	}
	pace.Now = f.now()
	return engine.Reading{Next: nextPoll(f.state(), pace.Now, pace.After(pace.Interval)), Failure: err}, nil
}

// poll takes a full look unless a glance shows that it would find nothing.
func (f *Flow) poll(ctx context.Context, since time.Time, interval time.Duration) error {
	state, err := f.log.Load(ctx)
	if err != nil {
		return err
	} else if !f.kept(state) || f.visiting() && !f.mayVisit(ctx) {
		f.locked(func() { f.seen = nil })
		return errGone
	}
	glance, err := f.glance(ctx, state, interval)
	if err != nil || f.quiet(sight{glance: glance, asked: since}) {
		return err
	}
	return f.alone(ctx, func() error {
		// A look that found news may have found more than the glance, so the next poll looks again.
		before := f.log.Revision()
		if err := f.look(ctx); err != nil || f.log.Revision() != before {
			return err
		}
		f.locked(func() {
			if f.seen != nil {
				f.seen.glance, f.seen.asked = glance, since
			}
		})
		return nil
	})
}

func (f *Flow) look(ctx context.Context) error {
	agent, err := f.activity(ctx)
	if err != nil {
		return err
	}
	var stopped bool
	f.locked(func() { stopped, f.stopped = f.stopped, false })
	if err := f.sync(ctx, agent); err != nil || !stopped || agent == agentBusy {
		return err
	}
	return f.remind(ctx)
}

// activity counts an agent as busy only if it may be at work on this flow.
func (f *Flow) activity(ctx context.Context) (activity, error) {
	if f.served() {
		return agentIdle, nil
	}
	now, err := f.host.Session(ctx)
	if err != nil || now.Idle {
		return agentIdle, err
	}
	state, other := f.state(), f.atWorkIn(ctx, f.scope.Repo)
	return activity(other == nil || other == f || state.Head.Criticised || !state.Live()), nil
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
		if err := each(k.where(unfinished), func(f *Flow) error { return f.syncAlone(ctx, agentIdle) }); err != nil {
			return err
		}
		hopeful := k.where(func(s prflow.State) bool { return s.MayConclude(k.now(), deadline) })
		if len(hopeful) == 0 {
			if live := k.live(); len(live) > 0 {
				k.host.Notify(agent.Info, k.status(domain.Visible)+"\n"+live[0].howToGoOn())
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

// nextPoll is the regular one, unless the window or the checks' grace ends first, or Docket has just merged the target in.
func nextPoll(state prflow.State, now, regular time.Time) time.Time {
	next := regular
	if state.Window != nil {
		for _, end := range []time.Time{state.Window.End, state.Head.Since.Add(prflow.CheckGrace), state.AfterUpdate()} {
			if end.After(now) && end.Before(next) {
				next = end
			}
		}
	}
	return next
}
