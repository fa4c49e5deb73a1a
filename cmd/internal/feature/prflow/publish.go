package prflow

import (
	"cmp"
	"context"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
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
	claimed, err := f.claim(ctx, s, actor.Repo, args)
	if err != nil {
		return err
	}
	if err := f.commit(ctx, s, actor, state, args, claimed); err != nil {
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
