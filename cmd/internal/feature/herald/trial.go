package herald

import (
	"context"
	"errors"
	"maps"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/feature/journal"
	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/forge/local/git"
)

// planCommits works out what the model asked for, as the hooks would leave it.
func (h *Herald) planCommits(ctx context.Context, s agent.Session, r *run, args commitArgs) (herald.Propose, error) {
	h.takeBackTrial(ctx, r)
	owners := h.beginOwners(ctx, r)
	plan, err := r.actor.Repo.Plan(ctx, args.Commits, args.Branch)
	whose := owners()
	if err != nil {
		return herald.Propose{}, err
	} else if args.Branch == "" && plan.Commits[0].Branch == r.deadEnd {
		return herald.Propose{}, domain.Refuse("default-branch",
			"No request can follow from the default branch. Give `branch`: a new name, or %q if the user wants the commits there.", r.deadEnd)
	}
	mark(plan, whose)
	proposal, err := r.proposalOf(ctx, plan)
	if err != nil || !slices.ContainsFunc(plan.Commits, func(c step.Commit) bool { return len(c.HooksBefore()) > 0 }) {
		return proposal, err
	} else if err := herald.Approvable(proposal.Steps, r.actor.Terms(ctx, "")); err != nil {
		return proposal, err
	} else if proposal.Untried = h.whyNotTry(ctx, s, r, plan); proposal.Untried != "" {
		return proposal, nil
	}
	tried, err := h.try(ctx, r, plan, whose)
	if reason := h.inconclusive(plan, err); reason != "" {
		return h.untried(ctx, r, args, reason)
	}
	return tried, refuseTrial(plan, err)
}

// untried plans afresh after a trial that came to nothing, but may have left edits.
func (h *Herald) untried(ctx context.Context, r *run, args commitArgs, reason string) (herald.Propose, error) {
	plan, err := r.actor.Repo.Plan(ctx, args.Commits, args.Branch)
	if err != nil {
		return herald.Propose{}, err
	}
	mark(plan, h.owners(ctx, r.actor.Repo.Top))
	proposal, err := r.proposalOf(ctx, plan)
	proposal.Untried = reason
	return proposal, err
}

// try takes back what the hooks edited unless it comes to a proposal.
func (h *Herald) try(ctx context.Context, r *run, plan step.Plan, whose owners) (proposal herald.Propose, err error) {
	defer h.showStatusOrNone(r, "planning")
	var steps []string
	tried, hook := plan, r.actor.Repo.HookText(ctx)
	h.excusing(ctx, func() {
		tried, err = r.actor.Repo.Try(ctx, plan, func(work func() error) ([]string, error) {
			made, err := h.journal.Try(ctx, r.actor.Repo.Top, "the hooks of a proposed commit", work)
			steps = append(steps, made...)
			return made, err
		})
	})
	mark(tried, whose)
	h.markUnsure(r, tried.Commits, steps, hook)
	if err == nil {
		proposal, err = r.proposalOf(ctx, tried)
	}
	if err == nil {
		err = herald.Approvable(proposal.Steps, r.actor.Terms(ctx, ""))
	}
	if err != nil {
		h.takeBack(ctx, r, steps, tried.Commits)
	}
	return proposal, err
}

// markUnsure notes the files that changed during the steps in ways that the hook does not explain.
func (h *Herald) markUnsure(r *run, commits []step.Commit, steps []string, hook herald.HookText) {
	if len(steps) == 0 {
		return
	}
	unsure, err := h.journal.Unexplained(r.actor.Repo.Top, steps, hook)
	for i, c := range commits {
		for _, file := range slices.Sorted(maps.Keys(pathsOf(commits[i : i+1]))) {
			if unsure[file] || err != nil {
				commits[i].Trial.Unsure = append(commits[i].Trial.Unsure, file)
			}
		}
		for j, f := range c.Files {
			if f.Whose == "" && unsure[f.Path] && slices.Contains(c.Trial.Edited, f.Path) {
				c.Files[j].Whose = step.MaybeYours
			}
		}
	}
}

// inconclusive says why a trial's error is no verdict on the plan, or returns "".
// A hook may well object to the branch that the commits are about to leave.
func (h *Herald) inconclusive(plan step.Plan, err error) string {
	failure, failed := errors.AsType[*git.HookFailure](err)
	switch {
	case errors.Is(err, journal.ErrNotRecording):
		return "the journal is not recording"
	case !failed || !plan.Commits[0].NewBranch || git.ExitCode(err) < 0:
		return ""
	case failure.Hook == step.CommitMsg:
		if _, again := h.refused.LoadOrStore(messagesOf(plan), true); !again {
			return ""
		}
	}
	return failure.Hook + " did not pass on the present branch"
}

func messagesOf(plan step.Plan) (all string) {
	for _, c := range plan.Commits {
		all += c.Message + "\x00"
	}
	return all
}

func refuseTrial(plan step.Plan, err error) error {
	if _, failed := errors.AsType[*git.HookFailure](err); !failed || git.ExitCode(err) < 0 {
		return err
	}
	next := "The hooks may have edited files. Fix the cause and propose again. Never skip or change a hook; if you cannot fix it, tell the user."
	if plan.Commits[0].NewBranch {
		next += " If the only cause is that the new branch does not exist yet, propose the same again."
	}
	return domain.Refuse("hook-failed", "The hooks were tried first, and the user has been shown no proposal.\n%s\n%s", domain.Fence(err.Error()), next)
}
