package prflow

import (
	"context"
	"fmt"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/forge/local/git"
)

// tend does what is due in the clone, while the agent is not at work there.
func (f *Flow) tend(ctx context.Context, actor *executor.Actor, agent activity) error {
	switch state := f.state(); {
	case agent == agentBusy || f.inHerald() || state.Sequence.Open:
	case f.served() && state.DeleteDue(), !f.served() && state.CleanUpDue():
		return f.cleanUp(ctx, actor, state)
	case !f.served() && state.Live() && len(state.Head.Same) > 0:
		return f.pullIfEasy(ctx, actor.Repo, state)
	}
	return nil
}

// cleanUp removes a merged branch, once nothing stands on it. With no session only the remote's copy goes.
func (f *Flow) cleanUp(ctx context.Context, actor *executor.Actor, state prflow.State) error {
	merged, free, err := f.merged(ctx, actor, state)
	if !free || err != nil {
		return err
	}
	command := prflow.CleanUp{Terms: actor.Terms(ctx, state.Grant.Branch, f.lastRules()...)}
	command.Delete, err = actor.Repo.PlanDelete(ctx, merged)
	if err == nil && !f.served() {
		command.Return = new(step.Return)
		*command.Return, err = actor.Repo.PlanReturn(ctx, merged)
	}
	if domain.RefusalCode(err) != "" {
		_, err = f.do(ctx, prflow.KeepBranch{Why: err.Error()})
		return err
	} else if err != nil {
		return err
	}
	if f.served() {
		_, err = f.execute(ctx, command)
		idle := err == nil && f.state().Sequence.ID == state.Sequence.ID
		f.locked(func() { f.leftToSession = idle })
		return err
	}
	return f.removeUndoably(ctx, actor.Repo, command)
}

// merged reports whether no open request, and no flow that has yet to open one, stands on the branch.
func (f *Flow) merged(ctx context.Context, actor *executor.Actor, state prflow.State) (m git.Merged, free bool, err error) {
	ref := state.Request.Ref
	client, err := actor.Forge(ctx, ref.Repo)
	if err != nil || slices.ContainsFunc(f.above(), func(upper *Flow) bool { return upper.state().Grant.Target == state.Grant.Branch }) {
		return m, false, err
	}
	if above, err := client.Onto(ctx, state.Grant.Branch); err != nil || len(above) > 0 {
		return m, false, err
	}
	requests, err := actor.RequestsFrom(ctx, state.Grant.Branch)
	i := slices.IndexFunc(requests, func(r change.Request) bool { return r.Ref.Number == ref.Number && r.State == change.Merged })
	if err != nil || i < 0 || firstOpen(requests) != nil {
		return m, false, err
	}
	m.Into, err = targetOf(ctx, actor, state.Grant)
	m.Branch, m.Into.Branch, m.Head = branchOf(state.Grant), requests[i].TargetBranch, requests[i].Head
	return m, true, err
}

// removeUndoably makes the clean-up one step of the journal.
func (f *Flow) removeUndoably(ctx context.Context, repo *git.Repo, command prflow.CleanUp) error {
	back, before := *command.Return, f.state().Sequence.ID
	current, err := repo.Branch(ctx)
	if err != nil {
		return err
	}
	var result executor.Result
	undo := f.journal.Returning(ctx, repo.Top, current, back, func() { result, err = f.execute(ctx, command) })
	switch state := f.state(); {
	case domain.RefusalCode(err) != "":
		_, err = f.do(ctx, prflow.KeepBranch{Why: err.Error()})
	case err != nil || state.Sequence.ID == before:
	case state.Sequence.Complete():
		f.tellOfCleanUp(back, current == back.Branch, undo)
	case state.Tidied && result.Cause != nil:
		f.tellOfKept(state, result.Cause.Error())
	}
	return err
}

func (f *Flow) tellOfCleanUp(back step.Return, switched bool, undo string) {
	text := "PR flow: deleted the merged branch " + domain.OneLine(back.Branch) + "."
	if switched {
		text += " " + domain.OneLine(back.Target.Branch) + " is checked out, and up to date."
	}
	f.note(text)
	if undo != "" {
		text += " `docket undo " + undo + "` brings the branch back here."
	}
	f.host.Notify(agent.Info, text)
}

func (f *Flow) tellOfKept(s prflow.State, why string) {
	f.host.Notify(agent.Info, fmt.Sprintf("PR flow: %s has merged, and stays. %s\nWhen you are done with it: git switch %s && git pull && git branch -D %[1]s",
		domain.OneLine(s.Grant.Branch), domain.Visible(why), domain.OneLine(s.Seen.Target)))
}
