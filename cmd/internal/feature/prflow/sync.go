package prflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/forge"
	"docket/forge/local/git"
)

// activity says whether the agent may be in the middle of a change, which the
// gate then waits for.
type activity bool

const (
	agentBusy activity = true
	agentIdle activity = false
)

// sync settles what was abandoned, reads the request afresh, and merges if the
// gate opens. Like all that acts, it runs only inside alone.
func (f *Flow) sync(ctx context.Context, agent activity) error {
	state := f.state()
	if !unfinished(state) {
		return f.raise(ctx)
	}
	actor, err := f.enter(ctx, state.Grant.Top)
	if err == nil && state.Sequence.Open {
		_, err = f.settle(ctx)
	}
	if err == nil {
		err = f.restack(ctx, actor)
	}
	state = f.state()
	if err == nil && state.Live() && state.Request == nil {
		err = f.adopt(ctx, actor, state)
	}
	state = f.state()
	if err == nil && state.Live() && state.Request != nil {
		err = f.follow(ctx, actor, agent)
	}
	if err == nil { // Before the notice of a merge can wake the agent.
		err = f.tend(ctx, actor, agent)
	}
	state = f.state()
	if actor != nil && state.Ended != nil && state.Request != nil {
		if err := f.tellWatcher(ctx, actor, state.Request.Ref); err != nil {
			f.engine.Log().Warn("the watch could not be told of the flow's end", "error", err)
		}
	}
	return errors.Join(err, f.raise(ctx))
}

func (f *Flow) syncAlone(ctx context.Context, agent activity) error {
	return f.alone(ctx, func() error { return f.sync(ctx, agent) })
}

func unfinished(s prflow.State) bool { return s.Live() || s.Sequence.Open || s.CleanUpDue() }

// syncUntil gives the forge a few seconds to catch up.
func (f *Flow) syncUntil(ctx context.Context, agent activity, caughtUp func(prflow.State) bool) error {
	return f.engine.Retry(ctx, func() (bool, error) {
		err := f.sync(ctx, agent)
		return err != nil || !f.state().Live() || caughtUp(f.state()), err
	})
}

// adopt takes up a request that somebody else has opened for the branch.
func (f *Flow) adopt(ctx context.Context, actor *executor.Actor, state prflow.State) error {
	dest, err := actor.Locate(ctx, state.Grant.Branch)
	if err != nil {
		return err
	}
	requests, err := actor.Requests(ctx, dest)
	open := firstOpen(requests)
	if open == nil {
		return err
	}
	branches := change.Branches{SourceProject: dest.Fork, Source: dest.Branch, Target: open.TargetBranch}
	request := step.Request{Repo: dest.Repo, Proposal: change.Proposal{Branches: branches, Title: open.Title}, Existing: open}
	return f.perform(ctx, []step.Step{{Request: &request}})
}

func (f *Flow) observe(ctx context.Context, actor *executor.Actor, state prflow.State, agent activity) error {
	client, err := actor.Forge(ctx, state.Request.Ref.Repo)
	if err != nil {
		return err
	}
	o, err := f.read(ctx, client, state)
	if err == nil && o.Snapshot.State == change.Open {
		o.Same, err = beneathUpdates(ctx, actor, state, o.Snapshot.Head)
	}
	if err == nil && o.Snapshot.State == change.Open {
		o.Foreign, o.Work, err = f.compare(ctx, actor.Repo, state, prflow.Head{ID: o.Snapshot.Head, Same: o.Same})
	}
	if err == nil && o.Snapshot.State == change.Open {
		now := state
		now.Head.Same = state.Head.Before(o.Same)
		o.Work.Stack, err = f.placeOf(ctx, actor, client, now, &o.Snapshot)
	}
	if err != nil {
		return err
	}
	o.Terms = actor.Terms(ctx, state.Grant.Branch, f.recentRules(ctx, 0)...)
	o.Now, o.Busy = f.now(), agent == agentBusy || f.inHerald() || f.chosen().problem != nil
	o.Absent = f.served()
	unprepared := o
	if err := f.prepare(ctx, actor, client, state, &o); err != nil {
		return err
	} else if o.Opens(state) {
		if o.Terms, err = f.termsForMerging(ctx); err != nil {
			return err
		}
	}
	unprepared.Terms = o.Terms // A trial is not kept, since the target moves with no sign on the request.
	f.saw(unprepared)
	_, err = f.execute(ctx, o) // The gate deals with the failures of its own steps.
	if domain.RefusalCode(err) == "held" {
		return nil
	}
	return err
}

func (f *Flow) read(ctx context.Context, client forge.Reviews, state prflow.State) (o prflow.Observe, err error) {
	if o.Snapshot, err = client.Snapshot(ctx, state.Request.Ref.Number); err != nil {
		return o, err
	} else if o.Self, err = f.whoAmI(ctx, client); err != nil {
		return o, err
	}
	o.Access = map[change.User]change.Access{}
	for _, user := range state.Strangers(o.Snapshot, o.Self) {
		if o.Access[user], err = client.Access(ctx, user); err != nil {
			return o, fmt.Errorf("find out whether %q has write access: %w", user.Login, err)
		}
	}
	return o, nil
}

// whoAmI asks once, and again after trouble, which a new login may have ended.
func (f *Flow) whoAmI(ctx context.Context, client forge.Reviews) (self change.User, err error) {
	var known bool
	f.locked(func() { self, known = f.self, f.self.Login != "" && f.trouble == nil })
	if known {
		return self, nil
	}
	if self, err = client.Self(ctx); err == nil {
		f.locked(func() { f.self = self })
	}
	return self, err
}

// compare sets the request's head against the working tree.
func (f *Flow) compare(ctx context.Context, repo *git.Repo, state prflow.State, head prflow.Head) (foreign bool, _ prflow.Worked, err error) {
	if !head.Is(state.Head.ID) {
		if foreign, err = pushedByOthers(ctx, repo, state, head.Change()); err != nil {
			return false, prflow.Worked{}, err
		}
	}
	tip, err := repo.Resolve(ctx, step.BranchRef(state.Grant.Branch))
	if err != nil {
		return false, prflow.Worked{}, err
	}
	lagging := head.Is(tip) || head.Is(state.Head.ID) && state.Head.Is(tip)
	differs := tip != "" && !lagging && !foreign && !state.Foreign
	if head.Is(state.Head.ID) {
		head.Same = state.Head.Before(append(slices.Clip(head.Same), state.Head.ID))
	}
	rewritten := differs && buildsOn(ctx, repo, tip, head) < 0
	var theirs []string
	if differs = differs && !rewritten; differs {
		state.Head.ID = head.ID
		if theirs, err = f.usersCommits(ctx, repo, state.Flow); err != nil {
			return false, prflow.Worked{}, err
		}
	}
	work, err := f.uncommitted(ctx, repo, state)
	return foreign, prflow.Worked{
		Unpublished: differs && len(theirs) == 0 || !rewritten && len(work.Paths) > 0, UsersCommits: len(theirs), Rewritten: rewritten,
		Entangled: work.Entangled, Unclear: work.Unclear, KeptOut: work.keptOut(),
	}, err
}

// pushedByOthers reports whether a new head holds a commit that was not made by
// the user, or not pushed from this clone.
func pushedByOthers(ctx context.Context, repo *git.Repo, state prflow.State, head string) (bool, error) {
	grant := state.Grant
	since := cmp.Or(state.Head.ID, grant.Start)
	if own, err := repo.MadeHere(ctx, head, since, grant.Target); !own || err != nil {
		return true, err
	}
	// Docket fetches a head that it does not know, which puts it on no branch.
	local, _ := repo.IsAncestor(ctx, head, step.BranchRef(grant.Branch))
	if tracked, _ := repo.IsAncestor(ctx, head, "refs/remotes/"+grant.Remote+"/"+grant.Branch); !local && !tracked {
		return true, ctx.Err()
	}
	return repo.Fetched(ctx, grant.Remote, grant.Branch, head, since)
}

// uncommitted returns the work on the flow's branch, which has none while
// another is checked out.
func (f *Flow) uncommitted(ctx context.Context, repo *git.Repo, state prflow.State) (work, error) {
	if head, err := repo.Head(ctx); err != nil || head.Branch != state.Grant.Branch {
		return work{}, err
	}
	return f.workIn(ctx, repo)
}
