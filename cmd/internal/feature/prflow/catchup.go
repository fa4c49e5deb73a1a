package prflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/forge"
	"docket/forge/local/git"
)

// mostChores bounds those done in one go, since a target can move faster than Docket follows it.
const mostChores = 12

// follow reads the request, and again after each chore, which may have opened the gate.
func (f *Flow) follow(ctx context.Context, actor *executor.Actor, agent activity) error {
	for range mostChores {
		before := f.state()
		err := f.observe(ctx, actor, before, agent)
		after := f.state()
		switch {
		case after.Sequence.ID == before.Sequence.ID || !after.IsChore():
			return err
		case domain.RefusalCode(err) != "": // The user has said no to a rule's question.
		case err != nil || !after.Live() || after.Sequence.Stopped() && !after.Sequence.Results[0].Refused:
			return err
		}
	}
	return nil
}

// prepare finds out what the read turns out to need.
func (f *Flow) prepare(ctx context.Context, actor *executor.Actor, client forge.CI, state prflow.State, o *prflow.Observe) (err error) {
	needs := o.Needs(state)
	if needs.Trial {
		state.Work = o.Work
		o.Trial, err = try(ctx, actor, state, o.Snapshot.Head)
	}
	if err == nil {
		o.Details = f.diagnose(ctx, client, o.Snapshot.Head, needs.Failures)
	}
	return err
}

// try merges the target into the head, away from any working tree.
func try(ctx context.Context, actor *executor.Actor, state prflow.State, head string) (*prflow.Trial, error) {
	target, err := targetOf(ctx, actor, state.Grant)
	if err != nil {
		return nil, err
	}
	trial := &prflow.Trial{Remote: target.Remote}
	trial.Step, err = actor.Repo.PlanCatchUp(ctx, branchOf(state.Grant), head, target, state.Absorbed()...)
	if conflicts, ok := errors.AsType[git.Conflicts](err); ok {
		trial.Problem, err = "they conflict in "+prflow.SomeOf(conflicts), nil
		if absorbed := state.Absorbed(); len(absorbed) > 0 {
			trial.Commit, _ = actor.Repo.Absorbing(ctx, target, absorbed...) // Without it the agent merges the target itself.
		}
	} else if domain.RefusalCode(err) != "" {
		trial.Problem, err = "Docket could not make that merge ("+err.Error()+")", nil
	}
	return trial, err
}

func branchOf(g *prflow.Granted) git.Target { return git.Target{Remote: g.Remote, Branch: g.Branch} }

func targetOf(ctx context.Context, actor *executor.Actor, g *prflow.Granted) (git.Target, error) {
	dest, err := actor.Locate(ctx, g.Branch)
	return git.Target{Remote: dest.Upstream, Branch: g.Target}, err
}

// beneathUpdates returns prflow.Pushed.Same for a head.
func beneathUpdates(ctx context.Context, actor *executor.Actor, state prflow.State, head string) ([]string, error) {
	switch own := state.Update; {
	case head == state.Head.ID:
		return state.Head.Same, nil
	case state.Head.ID == "" || state.Owner != "":
		return nil, nil
	case own != nil && own.To == head:
		return []string{own.From}, nil
	}
	target := func() (git.Target, error) { return targetOf(ctx, actor, state.Grant) }
	return actor.Repo.BeneathUpdates(ctx, branchOf(state.Grant), head, state.Head.ID, target, state.Absorbed()...)
}

// pullIfEasy moves the local branch over updates of the request, unless that would disturb an edit.
func (f *Flow) pullIfEasy(ctx context.Context, repo *git.Repo, state prflow.State) error {
	tip, err := repo.Resolve(ctx, step.BranchRef(state.Grant.Branch))
	if err != nil || !slices.Contains(state.Head.Same, tip) {
		return err
	}
	pull := step.Pull{Branch: state.Grant.Branch, From: tip, To: state.Head.ID}
	if err = repo.CheckPull(ctx, pull); domain.RefusalCode(err) != "" {
		return nil
	} else if err == nil {
		_, err = f.execute(ctx, prflow.Pull{Pull: pull, Unasked: true})
	}
	return err
}

// buildsOn returns how many of the head's updates tip lacks, or -1 if it lacks the change
// itself, as after an amend or a rebase.
func buildsOn(ctx context.Context, repo *git.Repo, tip string, head prflow.Head) int {
	return slices.IndexFunc(append([]string{head.ID}, head.Same...), func(commit string) bool {
		has, _ := repo.IsAncestor(ctx, commit, tip) // In doubt nothing is pushed or merged.
		return has
	})
}

// pull comes before a push. It brings in the updates that the request has and the local branch lacks.
func (f *Flow) pull(ctx context.Context, repo *git.Repo) error {
	state := f.state()
	if len(state.Head.Same) == 0 || state.Foreign {
		return nil
	}
	branch, head := state.Grant.Branch, state.Head.ID
	tip, err := repo.Resolve(ctx, step.BranchRef(branch))
	if err != nil {
		return err
	}
	builtOn := buildsOn(ctx, repo, tip, state.Head)
	if builtOn <= 0 {
		return ctx.Err()
	}
	pull := step.Pull{Branch: branch, From: tip, To: head, Merges: !state.Head.Is(tip)}
	if pull.Merges {
		pull.To, err = repo.Follow(ctx, fmt.Sprintf("Merge branch '%s' into %s", state.Grant.Target, branch), tip, state.Head.Same[builtOn-1], head)
	}
	if conflicts, ok := errors.AsType[git.Conflicts](err); ok {
		return domain.Refuse("conflict", "Nothing was pushed: the request has taken in %s, and your commits conflict with that in %s. Run git fetch %s and git merge %[3]s/%s, commit the resolution with git, and publish.",
			domain.OneLine(state.Grant.Target), prflow.SomeOf(conflicts), domain.OneLine(state.Grant.Remote), domain.OneLine(branch))
	} else if err != nil {
		return err
	} else if err := repo.CheckPull(ctx, pull); err != nil {
		return fmt.Errorf("nothing was pushed: the request has taken in %s, and the local branch cannot follow. %w Tell the user", domain.OneLine(state.Grant.Target), err)
	}
	return f.edit(ctx, prflow.Pull{Pull: pull})
}
