package prflow

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"docket/domain"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/projections/query"
)

// load finds the session's flows in the log, where another process with the same session may have added one.
func (k *Keeper) load(ctx context.Context) error {
	if !k.engine.HasLog() {
		return nil
	}
	store, err := k.engine.Store(ctx)
	if err != nil {
		return err
	} else if _, err = k.own.Load(ctx); err != nil {
		return err
	}
	found, err := query.FlowsOf(ctx, store, k.session.ID)
	for _, at := range found {
		if _, err := k.keep(ctx, at); err != nil {
			return err
		}
	}
	k.showStatus()
	return err
}

// keep returns the flow as the log has it, and adds it to the keeper's unless it is there.
func (k *Keeper) keep(ctx context.Context, at query.Flow) (*Flow, error) {
	f := k.open(at)
	if !f.visiting() {
		// Before the log is read: whoever takes the flow over meanwhile is then found there.
		if err := k.presence.Wait(ctx); err != nil {
			return nil, err
		}
	}
	k.locked(func() {
		if i := slices.IndexFunc(k.flows, func(known *Flow) bool { return known.id == f.id && known.scope == f.scope }); i >= 0 {
			f = k.flows[i]
		} else {
			k.flows = append(slices.Clip(k.flows), f)
		}
	})
	_, err := f.log.Load(ctx)
	return f, err
}

// where returns the flows that pass a test, oldest first, with no I/O.
func (k *Keeper) where(test func(prflow.State) bool) (flows []*Flow) {
	k.locked(func() { flows = slices.Clone(k.flows) })
	return slices.DeleteFunc(flows, func(f *Flow) bool {
		s := f.state()
		return !f.kept(s) || !test(s)
	})
}

func (k *Keeper) live() []*Flow { return k.where(prflow.State.Live) }

func newest(flows []*Flow) *Flow {
	if len(flows) == 0 {
		return nil
	}
	return flows[len(flows)-1]
}

// each runs work for every flow, whatever becomes of the others.
func each(flows []*Flow, work func(*Flow) error) (err error) {
	for _, f := range flows {
		err = errors.Join(err, work(f))
	}
	return err
}

// atWorkIn returns the flow to which changes in a working tree belong, or nil. That is the one
// whose branch is checked out or has yet to be made. A rebase or a bisection leaves no flow.
func (k *Keeper) atWorkIn(ctx context.Context, top string) *Flow {
	here := func(s prflow.State) bool { return s.Live() && s.Grant.Top == top }
	if len(k.where(here)) == 0 {
		return nil
	}
	branch := k.checkedOut(ctx, top)
	on := func(s prflow.State) bool { return here(s) && (branch == "" || branch == s.Grant.Branch) }
	unborn := func(s prflow.State) bool {
		return here(s) && s.Request == nil && len(s.Commits) == 0 && s.Grant.Into == "" && !k.hasBranch(ctx, top, s.Grant.Branch)
	}
	if f := newest(k.where(on)); f != nil {
		return f
	}
	return newest(k.where(unborn))
}

func (k *Keeper) hasBranch(ctx context.Context, top, branch string) bool {
	var tip string
	if actor, err := k.enter(ctx, top); err == nil {
		tip, _ = actor.Repo.Resolve(ctx, step.BranchRef(branch)) // Its commit will say what is wrong.
	}
	return tip != ""
}

// checkedOut returns "" if no branch is, or git cannot say.
func (k *Keeper) checkedOut(ctx context.Context, top string) (branch string) {
	if actor, err := k.enter(ctx, top); err == nil {
		branch, _ = actor.Repo.Branch(ctx)
	}
	return branch
}

// atWork returns the flow at work where the agent is, or nil.
func (k *Keeper) atWork(ctx context.Context) *Flow {
	var top string
	k.locked(func() { top = k.lastTop })
	if latest := newest(k.live()); top == "" && latest != nil {
		top = latest.scope.Repo
	}
	return k.atWorkIn(ctx, top)
}

// inHand returns the flow that is meant when none is named, or nil if none is live.
func (k *Keeper) inHand(ctx context.Context) *Flow {
	live := k.live()
	if len(live) > 1 {
		return cmp.Or(k.atWork(ctx), newest(live))
	}
	return newest(live)
}

// named returns the live flow with that request or branch.
func (k *Keeper) named(given string) (*Flow, error) {
	flows := k.where(func(s prflow.State) bool { return s.Live() && s.GoesBy(given) })
	if len(flows) > 1 {
		return nil, domain.Refuse("ambiguous", "More than one of this session's PR flows goes by %q. Give the request's link.", given)
	} else if len(flows) == 0 {
		return nil, domain.Refuse("no-flow", "None of this session's running PR flows has the request or branch %q. The status lists them.", given)
	}
	return flows[0], nil
}
