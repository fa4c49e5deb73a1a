package prflow

import (
	"context"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine/executor"
	"docket/cmd/internal/inspect"
	"docket/domain"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/forge/local/git"
)

// usersCommits returns the commits that the user has made on the flow's branch
// since the grant, and that no remote has. Those from before were in its question.
func (f *Flow) usersCommits(ctx context.Context, repo *git.Repo, flow prflow.Flow) ([]string, error) {
	local, err := repo.LocalOnly(ctx, step.BranchRef(flow.Grant.Branch), flow.Grant.Start, flow.Head.ID)
	local = slices.DeleteFunc(local, func(id string) bool { return slices.Contains(flow.Commits, id) })
	if len(local) == 0 || err != nil {
		return nil, err
	}
	agents, err := f.authors.Commits(repo.Top, f.sessions()...)
	return slices.DeleteFunc(local, func(id string) bool { return agents[id] }), err
}

// beforeTool looks for them before a command, whose own commits the journal learns of
// only when it has ended. It never blocks one.
func (k *Keeper) beforeTool(ctx context.Context, s agent.Session, call agent.ToolCall) error {
	if len(k.live()) == 0 {
		return nil
	} else if _, isShell := inspect.Tool(call.Name, call.Input, s.Dir); !isShell {
		return nil
	}
	var theirs []string
	var err error
	if f := k.inHand(ctx); f != nil {
		var actor *executor.Actor
		if actor, err = f.enter(ctx, f.scope.Repo); err == nil {
			theirs, err = f.usersCommits(ctx, actor.Repo, f.state().Flow)
		}
	}
	k.locked(func() { k.holdsUsersCommits = len(theirs) > 0 || err != nil })
	return nil
}

// clearToPush asks before a push that would take commits of the user's along.
func (f *Flow) clearToPush(ctx context.Context, s agent.Session, repo *git.Repo) error {
	const push, keep = "Push them", "Don't push"
	flow := f.state().Flow
	theirs, err := f.usersCommits(ctx, repo, flow)
	if len(theirs) == 0 || err != nil {
		return err
	}
	question := agent.Question{
		Title:   "Push " + domain.Count(len(theirs), "commit") + " of your own on " + flow.Grant.Branch + ", to merge with the request?",
		Options: []agent.Option{{Label: push, Approves: true}, {Label: keep}},
	}
	for _, id := range theirs[:min(len(theirs), listed)] {
		subject, _ := repo.Subject(ctx, id) // The id will do.
		question.Detail += domain.ShortID(id) + " " + subject + "\n"
	}
	if s.HasUI {
		if choice, err := f.choose(ctx, question, keep); err != nil {
			return err
		} else if now, err := f.usersCommits(ctx, repo, flow); err != nil || choice == push && slices.Equal(now, theirs) {
			return err
		}
	}
	return domain.Refuse("users-commits", "Nothing was pushed: the branch has %s of the user's, which they have not allowed to go. Leave that to them, and tell them.",
		domain.Count(len(theirs), "commit"))
}
