package prflow

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/forge/local/git"
)

// commit tries a second time if the files changed during the first, as they do
// when a formatter in a hook rewrites them and fails. The agent has just claimed some files.
func (f *Flow) commit(ctx context.Context, s agent.Session, actor *executor.Actor, state prflow.State, args arguments, claimed []domain.Path) error {
	work, err := f.workToCommit(ctx, s, actor.Repo, args)
	if err != nil {
		return err
	}
	before, _ := actor.Repo.Changed(ctx)
	if err = f.commitOnce(ctx, actor, state, args, work, claimed); err != nil && ctx.Err() == nil {
		if after, _ := actor.Repo.Changed(ctx); !maps.Equal(before, after) {
			if work, err = f.workToCommit(ctx, s, actor.Repo, args); err == nil {
				err = f.commitOnce(ctx, actor, state, args, work, claimed)
			}
		}
	}
	if err == nil && len(work.Paths) > 0 {
		f.nameFirstCommit("") // What was last asked for has gone into this flow.
	}
	f.mentionWork(work, err == nil)
	return err
}

func (f *Flow) workToCommit(ctx context.Context, s agent.Session, repo *git.Repo, args arguments) (work, error) {
	if upper := f.atWorkAbove(ctx); upper != nil {
		return upper.fixBeneath(ctx, s, repo, args)
	} else if err := checkOut(ctx, repo, f.state()); err != nil {
		return work{}, err
	}
	return f.workIn(ctx, repo)
}

// mentionWork tells the agent what a commit took, and what it did not.
func (f *Flow) mentionWork(work work, committed bool) {
	if committed && len(work.Paths) > 0 {
		f.note("PR flow: committed " + domain.Some(work.Paths, listed) + ".")
	}
	if len(work.Users) > 0 {
		f.note("PR flow: the user's own changes to " + prflow.SomeOf(work.Users) + " stay out, unless they type /pr-flow include.")
	}
	f.mentionLeftOut(work)
}

func (f *Flow) commitOnce(ctx context.Context, actor *executor.Actor, state prflow.State, args arguments, work work, claimed []domain.Path) error {
	if len(work.Paths) == 0 {
		return nil
	}
	work.Draft.Message = cmp.Or(messageOf(ctx, actor, state.Flow, args, work), "Update "+prflow.SomeOf(work.Paths))
	branch := state.Grant.Branch
	if work.beneath {
		branch = "" // It is planned on what is checked out.
	}
	plan, err := actor.Repo.Plan(ctx, []step.Draft{work.Draft}, branch)
	if err == nil {
		err = f.makeCommit(ctx, plan, work)
	}
	if hooked, ok := errors.AsType[*git.HookChange](err); ok {
		err = f.commitResult(ctx, actor.Repo, plan, work, hooked, claimed)
	}
	if slices.Contains([]string{"empty-commit", "nothing-remains"}, domain.RefusalCode(err)) {
		return nil
	}
	return err
}

// commitResult commits what the hooks have made of a plan, unless that holds changes which are not the agent's.
func (f *Flow) commitResult(ctx context.Context, repo *git.Repo, plan step.Plan, planned work, hooked *git.HookChange, claimed []domain.Path) error {
	now, err := f.workIn(ctx, repo)
	if err != nil {
		return err
	}
	// A hook that stamps a file would never be done, so what the agent has just claimed goes as it was.
	if slices.ContainsFunc(hooked.Paths, func(p domain.Path) bool { return now.hasOthers(p) && slices.Contains(claimed, p) }) {
		hooked = &git.HookChange{Tree: plan.Commits[0].Tree, Message: hooked.Message}
	}
	if plan, err = repo.Replan(ctx, plan.Commits, hooked); err != nil {
		return err
	}
	planned.Others, planned.Unclear = now.Others, now.Unclear
	planned.Paths = slices.DeleteFunc(slices.Clone(planned.Paths), func(p domain.Path) bool { return slices.Contains(hooked.Paths, p) })
	return f.makeCommit(ctx, plan, planned)
}

// checkOut makes the flow's branch if it has none yet, and refuses if it has one
// and another is checked out. Git carries the changes over, or refuses.
func checkOut(ctx context.Context, repo *git.Repo, state prflow.State) error {
	grant := state.Grant
	head, err := repo.Head(ctx)
	if err != nil || head.Branch == grant.Branch {
		return err
	}
	tip, err := repo.Resolve(ctx, step.BranchRef(grant.Branch))
	if err != nil {
		return err
	} else if tip != "" || state.Request != nil {
		return domain.Refuse("other-branch", "The PR flow's branch is %s, and it is not checked out. Switch to it first.",
			domain.OneLine(grant.Branch))
	}
	// Since the grant, the user may have pulled the target, or checked out work that must not go along.
	later, _ := repo.IsAncestor(ctx, grant.Start, head.Commit)
	if pulled, _ := repo.IsAncestor(ctx, head.Commit, "refs/remotes/"+grant.Remote+"/"+grant.Target); later && pulled {
		return repo.StartBranch(ctx, grant.Branch, head.Commit)
	}
	return repo.StartBranch(ctx, grant.Branch, grant.Start)
}

// makeCommit refuses a commit into which a hook or a staged rename has brought
// something that must stay out.
func (f *Flow) makeCommit(ctx context.Context, plan step.Plan, work work) error {
	for _, file := range plan.Commits[0].Files {
		for _, name := range file.Paths() {
			_, chosen := slices.BinarySearch(work.Paths, name)
			if !chosen && slices.Contains(work.Unclear, name) {
				return domain.Refuse("left-out", "Nothing was committed: a hook or a staged rename would bring in %s. Name it in files if all its changes belong to yours, or else ask the user.", name)
			} else if file.MayLeak() || !chosen && (work.hasOthers(name) || work.Flagged[name] != "" || file.Status == "A" && file.Flag() != "") {
				return domain.Refuse("left-out", "A hook or a staged rename would bring %s into the commit, and it must stay out. Ask the user to commit, stash or ignore it.", name)
			}
		}
	}
	actor, err := f.enter(ctx, f.scope.Repo)
	if err == nil && work.beneath {
		plan.Commits[0], err = actor.Repo.PlanFor(ctx, plan.Commits[0], f.state().Grant.Branch)
	}
	if err != nil {
		return err
	}
	steps, failure := f.journal.During(ctx, f.state().Grant.Top, "the hooks of the PR flow's commit", func() error { return f.perform(ctx, step.Commits(plan.Commits)) })
	if failure == nil || len(steps) == 0 || ctx.Err() != nil {
		return failure
	}
	files := work.Draft.Files
	if hooked, ok := errors.AsType[*git.HookChange](failure); ok {
		files = slices.DeleteFunc(slices.Concat(files, hooked.Paths), work.hasOthers)
	}
	return cmp.Or(f.claimFormatting(ctx, actor.Repo, steps, files), failure)
}

// claimFormatting makes what hooks did to the files the agent's. Any other edit could be a save of the user's,
// and stays unclear.
func (f *Flow) claimFormatting(ctx context.Context, repo *git.Repo, steps []string, files []domain.Path) error {
	unsure, err := f.journal.Unexplained(repo.Top, steps, repo.HookText(ctx))
	if err != nil {
		return err
	}
	return f.journal.Claim(ctx, repo.Top, slices.DeleteFunc(slices.Clone(files), func(p domain.Path) bool { return unsure[p] }))
}
