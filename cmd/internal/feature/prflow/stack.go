package prflow

import (
	"cmp"
	"context"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/forge"
)

// next begins a flow on top of the one at work, and checks its branch out.
func (k *Keeper) next(ctx context.Context, s agent.Session, args arguments) error {
	lower := k.atWork(ctx)
	if lower == nil {
		return errNothingBeneath
	} else if !k.mayBegin(s) {
		return cmp.Or(k.chosen().problem, domain.Refuse("no-grant", "No further PR flow can be granted in this session."))
	}
	var offer prflow.Offer
	err := lower.exclusively(ctx, func() (err error) {
		if err = lower.sync(ctx, agentBusy); err == nil {
			offer, err = lower.offerNext(ctx, args)
		}
		return err
	})
	if err != nil {
		return err
	}
	f, err := k.propose(ctx, s, offer)
	if err != nil {
		return err
	}
	defer lower.pollSoon()
	return f.perCall(ctx, (*Flow).branchOff, s, args)
}

var errNothingBeneath = domain.Refuse("no-flow", "No request waits on the branch that is checked out, so there is nothing to stack on. Just make the change, which starts a flow of its own.")

func (f *Flow) offerNext(ctx context.Context, args arguments) (o prflow.Offer, err error) {
	state := f.state()
	if !state.Live() {
		return o, errNothingBeneath
	} else if o, err = state.Next(); err != nil {
		return o, err
	}
	actor, err := f.enter(ctx, o.Top)
	if err != nil {
		return o, err
	}
	head, err := actor.Repo.Head(ctx)
	if err != nil {
		return o, err
	} else if ahead, err := actor.Repo.LocalOnly(ctx, head.Commit, state.Head.ID); err != nil || len(ahead) > 0 || head.Branch != state.Grant.Branch {
		return o, cmp.Or(err, domain.Refuse("unpublished", "What is checked out is not what %s holds. Publish %s first.", state.Request.Ref.URL(), domain.OneLine(state.Grant.Branch)))
	}
	work, err := f.workIn(ctx, actor.Repo)
	if err != nil {
		return o, err
	}
	o.Start, o.Settings, o.Journaled, o.Changed, o.Kept = head.Commit, f.chosen().Settings, true, work.Paths, work.Users
	if o.Message, err = f.subjectIn(args); err != nil {
		return o, err
	}
	dest, err := actor.Locate(ctx, "docket/"+engine.NewID(cmp.Or(prflow.Slug(args.Title), prflow.Topic(o.Changed))))
	if err == nil {
		err = route(ctx, actor, dest, &o)
	}
	return o.Within(actor.Terms(ctx, o.Branch)), err
}

// branchOff checks the flow's branch out, and publishes what the agent has changed for it already.
func (f *Flow) branchOff(ctx context.Context, s agent.Session, args arguments) error {
	actor, err := f.enter(ctx, f.scope.Repo)
	if err != nil {
		return err
	} else if err := checkOut(ctx, actor.Repo, f.state()); err != nil {
		return err
	}
	work, err := f.workIn(ctx, actor.Repo)
	if err != nil || len(work.Paths) == 0 {
		f.note("Edit as usual: Docket opens its draft at your first change.")
		return err
	}
	return f.publish(ctx, s, args)
}

// draftNext opens the draft of a stacked flow at its first change, as that of any other is opened.
func (k *Keeper) draftNext(ctx context.Context, s agent.Session, t tree) error {
	unused := func(s prflow.State) bool { return s.Live() && s.Grant.Into != "" && s.Sequence.ID == "" }
	if len(k.where(unused)) == 0 || k.inHerald() {
		return nil
	}
	f := k.atWorkIn(ctx, t.top)
	if f == nil || !unused(f.state()) {
		return nil
	}
	return f.alone(ctx, func() error {
		actor, err := f.enter(ctx, t.top)
		if err != nil {
			return err
		} else if work, err := f.workIn(ctx, actor.Repo); err != nil || len(work.Paths) == 0 && !t.committed {
			return err
		}
		return f.openDraft(ctx, s)
	})
}

// above returns the flows that stand on this one, lowest first.
func (f *Flow) above() []*Flow {
	own := f.state().Grant
	return f.where(func(s prflow.State) bool { return s.Live() && s.Grant.Top == own.Top && s.Grant.StandsOn(own.Branch) })
}

// rouseAbove has the next flows up follow this one at once, and reports whether there are any.
func (f *Flow) rouseAbove() bool {
	above := f.above()
	for _, upper := range above {
		if upper.state().Grant.Target == f.state().Grant.Branch {
			upper.pollSoon()
		}
	}
	return len(above) > 0
}

// restack follows the merges of the requests beneath.
func (f *Flow) restack(ctx context.Context, actor *executor.Actor) error {
	state := f.state()
	numbers := state.Restacking()
	if len(numbers) == 0 || f.inHerald() {
		return nil
	}
	client, err := actor.Forge(ctx, state.Grant.Repo)
	if err != nil {
		return err
	}
	requests, err := client.Poll(ctx, numbers)
	if err == nil {
		_, err = f.execute(ctx, prflow.Restack{Requests: requests, Terms: actor.Terms(ctx, state.Grant.Branch, f.lastRules()...), Absent: f.served()})
	}
	return err
}

// placeOf says how the request stands among others. One that lacks what is beneath
// it counts as behind, which no forge demands.
func (f *Flow) placeOf(ctx context.Context, actor *executor.Actor, client forge.Forge, state prflow.State, read *change.Snapshot) (place prflow.Stack, err error) {
	var lower change.Request
	if below := state.Grant.Below; len(below) > 0 {
		found, err := client.Poll(ctx, []int{below[0].Request.Number})
		if err != nil {
			return place, err
		}
		lower = found[below[0].Request.Number]
		place.Lower = state.Grant.Lower(lower)
	} else if !slices.Contains(state.Former, read.TargetBranch) {
		if place, err = f.overlapsOf(ctx, actor, client, state, *read); err != nil {
			return place, err
		}
	}
	base, err := baseOf(ctx, actor, state.Flow, read.Head, lower.Head)
	if err != nil {
		return place, err
	}
	place.Base, place.Dropped, place.Rebased = base.Base, base.Dropped, base.Rebased
	if needed := state.Needs(lower); needed != "" && read.TargetBranch == state.Grant.Target && read.Mergeability != change.Conflicting {
		if held, err := actor.Repo.IsAncestor(ctx, needed, read.Head); err != nil {
			return place, err
		} else if !held {
			read.Mergeability, read.Blocker = change.Behind, ""
		}
	}
	return place, nil
}
