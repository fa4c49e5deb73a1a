package prflow

import (
	"context"
	"fmt"
	"slices"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/forge/local/git"
)

// recipient returns the flow that a publish is for if it names none, with this one at work.
// That is a lower one if nothing else can be meant.
func (f *Flow) recipient() (*Flow, error) {
	own, now := f.state(), f.now()
	lower := f.where(func(s prflow.State) bool {
		return s.AwaitsFix(now) && s.Grant.Top == own.Grant.Top && own.Grant.StandsOn(s.Grant.Branch)
	})
	switch {
	case len(lower) == 0:
		return f, nil
	case len(lower) == 1 && own.Window != nil && !own.AwaitsFix(now):
		return lower[0], nil
	}
	return nil, domain.Refuse("ambiguous", "Nothing was published, as %s awaits a fix too. Say in request which is meant: %d for that fix, or %s for the change that is checked out.",
		lower[0].state().Request.Ref.URL(), lower[0].state().Request.Ref.Number, domain.OneLine(own.Grant.Branch))
}

// atWorkAbove returns the flow at work if it stands on this one, and otherwise nil.
func (f *Flow) atWorkAbove(ctx context.Context) *Flow {
	if above := f.above(); len(above) > 0 {
		if upper := f.atWorkIn(ctx, f.scope.Repo); slices.Contains(above, upper) {
			return upper
		}
	}
	return nil
}

// fixBeneath returns the part of the work that is for a lower request: what the agent has changed
// since it last stopped, as far as files and leave allow. With nothing that new, the named files go whole.
func (f *Flow) fixBeneath(ctx context.Context, s agent.Session, repo *git.Repo, args arguments) (work, error) {
	c, err := f.readClaims(ctx, s, repo, args, f.sessions()...)
	if err != nil {
		return work{}, err
	}
	all, err := f.workIn(ctx, repo)
	if err != nil {
		return work{}, err
	}
	var earlier *step.Commit
	f.locked(func() { earlier = f.earlier })
	wanted := func(path domain.Path) bool { return (len(c.take) == 0 || c.take.cover(path)) && !c.leave.cover(path) }
	fix := all
	fix.beneath = true
	if fix.Work, err = repo.Without(ctx, all.Work, earlier, wanted); err == nil && len(fix.Paths) == 0 && len(c.take) > 0 {
		fix.Work, err = repo.Without(ctx, all.Work, nil, wanted)
	}
	if rest := slices.DeleteFunc(slices.Clone(all.Paths), func(p domain.Path) bool { return slices.Contains(fix.Draft.Files, p) }); len(rest) > 0 && err == nil {
		f.note("PR flow: your other work on " + domain.Some(rest, listed) + " stays uncommitted, for " + domain.OneLine(f.state().Grant.Branch) + ". If a file belongs to the fix, name it in files.")
	}
	return fix, err
}

// carryUp brings the flows above this one up to date with it, lowest first. The agent waits for its call, so
// it is in nobody's way, and none of them can merge. What fails here, their polls try again.
func (f *Flow) carryUp(ctx context.Context) error {
	for _, upper := range f.above() {
		if err := upper.exclusively(ctx, func() error { return upper.sync(ctx, agentIdle) }); err != nil {
			f.note("PR flow: not yet carried up to " + domain.OneLine(upper.state().Grant.Branch) + ": " + domain.OneLine(err.Error()))
			break
		}
	}
	return ctx.Err()
}

// whereToFix tells the agent how to reach a request whose branch is not checked out.
func (f *Flow) whereToFix(ctx context.Context) string {
	s := f.state()
	branch := domain.OneLine(s.Grant.Branch)
	switch {
	case !s.Live() || s.Request == nil || f.atWorkIn(ctx, f.scope.Repo) == f:
		return ""
	case f.atWorkAbove(ctx) != nil && !s.Head.Conflicted:
		return fmt.Sprintf("%s is beneath the branch that is checked out. Stay here, edit the files, and call pr_flow publish with request %d. "+
			"What you change from now on goes to it, or only that in the files that you name, and Docket carries that upwards.", s.Request.Ref.URL(), s.Request.Ref.Number)
	}
	return fmt.Sprintf("The branch of %s is not checked out. Publish any work of yours where it belongs, run git switch %s in %s, deal with it there, and switch back.",
		s.Request.Ref.URL(), branch, domain.OneLine(s.Grant.Top))
}

// markWork notes the agent's uncommitted work on a stack, which a later fix beneath leaves alone.
func (k *Keeper) markWork(ctx context.Context) {
	var earlier *step.Commit
	defer k.locked(func() { k.earlier = earlier })
	if len(k.where(func(s prflow.State) bool { return s.Live() && len(s.Grant.Below) > 0 })) == 0 {
		return
	} else if f := k.atWork(ctx); f != nil {
		if actor, err := f.enter(ctx, f.scope.Repo); err == nil {
			work, _ := f.workIn(ctx, actor.Repo) // In doubt there is none, and the agent is told what a fix takes.
			earlier, _ = actor.Repo.Preview(ctx, work.Work)
		}
	}
}
