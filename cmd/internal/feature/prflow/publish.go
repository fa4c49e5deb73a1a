package prflow

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/forge/local/git"
)

// publish commits the session's changes, pushes them, and opens or updates the request.
func (f *Flow) publish(ctx context.Context, s agent.Session, args arguments) error {
	if err := f.sync(ctx, agentBusy); err != nil {
		return err
	}
	state := f.state()
	if err := state.NeedGrant(); err != nil {
		return err
	}
	actor, err := f.enter(ctx, state.Grant.Top)
	if err != nil {
		return err
	}
	if err := actor.CheckText(args.Message, args.Title, args.Description); err != nil {
		return err
	}
	if err := f.claim(ctx, s, actor.Repo, args); err != nil {
		return err
	}
	if err := f.commit(ctx, s, actor, state, args); err != nil {
		return err
	}
	if f.state().Work.Rewritten {
		return domain.Refuse("rewritten", "Nothing was pushed: the branch was rewritten after its last push, and the PR flow never forces one. "+
			"Do not pull the old commits. Tell the user, who can replace them with /herald request.")
	}
	if err := f.clearToPush(ctx, s, actor.Repo); err != nil {
		return err
	}
	if err := f.pull(ctx, actor.Repo); err != nil {
		return err
	}
	pushed, err := f.push(ctx, actor, state, args)
	if err != nil {
		return err
	}
	// Forges take a moment to show a push on its request.
	if err := f.syncUntil(ctx, agentBusy, func(now prflow.State) bool { return now.Head.ID == pushed }); err != nil {
		return err
	}
	if err := f.carryUp(ctx); err != nil {
		return err
	}
	if state.Request == nil || !f.state().Live() {
		return nil // It was opened with its text, or has ended.
	}
	return f.edit(ctx, prflow.Update{Title: args.Title, Description: args.Description})
}

// commit tries a second time if the files changed during the first, as they do
// when a formatter in a hook rewrites them and fails.
func (f *Flow) commit(ctx context.Context, s agent.Session, actor *executor.Actor, state prflow.State, args arguments) error {
	work, err := f.workToCommit(ctx, s, actor.Repo, args)
	if err != nil {
		return err
	}
	before, _ := actor.Repo.Changed(ctx)
	if err = f.commitOnce(ctx, actor, state, args, work); err != nil && ctx.Err() == nil {
		if after, _ := actor.Repo.Changed(ctx); !maps.Equal(before, after) {
			// What hooks have done to files that were wholly the agent's is its own.
			if err = f.journal.Claim(ctx, actor.Repo.Top, work.Draft.Files); err == nil {
				work, err = f.workToCommit(ctx, s, actor.Repo, args)
			}
			if err == nil {
				err = f.commitOnce(ctx, actor, state, args, work)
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

func (f *Flow) commitOnce(ctx context.Context, actor *executor.Actor, state prflow.State, args arguments, work work) error {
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
		if plan, err = actor.Repo.Replan(ctx, plan.Commits, hooked); err == nil {
			work.Paths = slices.DeleteFunc(slices.Clone(work.Paths), func(p domain.Path) bool { return slices.Contains(hooked.Paths, p) })
			err = f.makeCommit(ctx, plan, work)
		}
	}
	if slices.Contains([]string{"empty-commit", "nothing-remains"}, domain.RefusalCode(err)) {
		return nil
	}
	return err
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
			_, others := slices.BinarySearch(work.Others, name)
			_, chosen := slices.BinarySearch(work.Paths, name)
			if file.MayLeak() || !chosen && (others || work.Flagged[name] != "" || file.Status == "A" && file.Flag() != "") {
				return domain.Refuse("left-out", "A hook or a staged rename would bring %s into the commit, and it must stay out. Ask the user to commit, stash or ignore it.", name)
			}
		}
	}
	if actor, err := f.enter(ctx, f.scope.Repo); err != nil {
		return err
	} else if work.beneath {
		if plan.Commits[0], err = actor.Repo.PlanFor(ctx, plan.Commits[0], f.state().Grant.Branch); err != nil {
			return err
		}
	}
	return f.journal.During(ctx, f.state().Grant.Top, "the hooks of the PR flow's commit", func() error { return f.perform(ctx, step.Commits(plan.Commits)) })
}

// push returns the commit that it has published.
func (f *Flow) push(ctx context.Context, actor *executor.Actor, state prflow.State, args arguments) (string, error) {
	dest, err := actor.Locate(ctx, state.Grant.Branch)
	if err != nil {
		return "", err
	}
	if state.Request != nil {
		push, err := actor.PlanPush(ctx, dest, state.Grant.Target)
		if err != nil || push.UpToDate() {
			return push.Commit, err
		}
		return push.Commit, f.perform(ctx, []step.Step{{Push: &push}})
	}
	subject, _ := actor.Repo.Subject(ctx, "HEAD")
	steps, err := actor.PlanRequest(ctx, dest, change.Proposal{
		Branches: change.Branches{Target: state.Grant.Target}, Title: cmp.Or(strings.TrimSpace(args.Title), subject), Description: args.Description, Draft: true,
	})
	if err != nil {
		return "", err
	}
	return steps[0].Push.Commit, f.perform(ctx, steps)
}
