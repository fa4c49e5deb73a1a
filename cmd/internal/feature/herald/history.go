package herald

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/forge/local/git"
)

// The words of /herald that ask for a change of history.
const (
	amend   = "amend"
	rewrite = "rewrite"
)

const (
	foldTask    = "A change that only corrects one of this branch's own commits can go `into` it, by id. Leave the message out then, unless it should change.\n\n"
	amendTask   = "The user wants to amend the last commit: give `into` as HEAD. Leave the message out, unless it should change; with no files, only the message changes. Its message is:\n"
	mergeTask   = "A merge is in progress. The first commit concludes it, and takes all that is staged. Resolve each conflict first, and name those files in it.\n\n"
	rewriteTask = "Now call herald_propose_rewrite, once. Name commits by id; those that you do not name stay. `order` lists commits that follow each other, and `onto` is a branch. " +
		"Unless the user says what to do, squash fixes into what they fix and reword unclear messages, and drop nothing. Read more with git show.\n\n"
)

func (h *Herald) rewriteTool() agent.Tool {
	return agent.Tool{
		Name:        "herald_propose_rewrite",
		Label:       "Propose a rewrite",
		Description: "Propose rewriting this branch's commits.",
		// This is in every request, like the tool for commits.
		Parameters: json.RawMessage(`{"type": "object", "properties": {
			"reword": {"type": "array", "items": {"type": "object", "properties": {"commit": {"type": "string"}, "message": {"type": "string"}}}},
			"squash": {"type": "array", "items": {"type": "object", "properties": {"commits": {"type": "array", "items": {"type": "string"}}, "message": {"type": "string"}}}},
			"order": {"type": "array", "items": {"type": "string"}, "description": "Oldest first"},
			"drop": {"type": "array", "items": {"type": "string"}},
			"onto": {"type": "string"}}}`),
		Run: agent.Typed(h.proposeRewrite),
	}
}

func (h *Herald) proposeRewrite(ctx context.Context, s agent.Session, edits step.Edits) (agent.ToolResult, error) {
	return h.proposeAsTool(ctx, s, herald.CommitStage, func(ctx context.Context, r *run) (herald.Propose, error) {
		h.takeBackTrial(ctx, r)
		w, err := r.actor.PlanRewrite(ctx, edits)
		if err != nil {
			return herald.Propose{}, err
		}
		return h.tryRewrite(ctx, s, r, w)
	})
}

// tryRewrite proposes w with its new messages as the hooks leave them, if they may be tried.
func (h *Herald) tryRewrite(ctx context.Context, s agent.Session, r *run, w step.Rewrite) (herald.Propose, error) {
	proposal := herald.Propose{Steps: []step.Step{{Rewrite: &w}}}
	if !slices.ContainsFunc(step.NewMessages(proposal.Steps), func(c step.Commit) bool { return len(c.HooksBefore()) > 0 }) {
		return proposal, nil
	} else if err := herald.Approvable(proposal.Steps, r.actor.Terms(ctx, "")); err != nil {
		return proposal, err
	}
	// Any file may be uncommitted: a rewrite does not list those that are.
	if proposal.Untried = h.whyNotTry(ctx, s, r, step.Plan{LeftCount: 1}); proposal.Untried != "" {
		return proposal, nil
	}
	defer h.showStatusOrNone(r, "planning")
	tried, err := r.actor.Repo.TryRewrite(ctx, w)
	if _, failed := errors.AsType[*git.HookFailure](err); failed && git.ExitCode(err) > 0 {
		return proposal, domain.Refuse("hook-failed", "%s\nNothing has been proposed. Correct the message.", domain.Fence(err.Error()))
	} else if err != nil {
		return proposal, err
	}
	return r.offerRewrite(ctx, tried, nil)
}

// task returns what the model is to do with the work and the branch's history.
func (r *run) task(work git.Context) (string, error) {
	switch history := work.History; {
	case work.Merging && r.change != "":
		return "", domain.Refuse("operation-in-progress", "A merge is in progress. Conclude it with /herald commit, or abort it.")
	case work.Merging:
		return commitTask + mergeTask + r.wishesText(), nil
	case r.change == rewrite && (history.Last != nil || r.wishes != ""):
		return rewriteTask + r.wishesText() + history.Text + "\n", nil
	case r.change != "" && history.Last == nil:
		return "", domain.Refuse("on-target", "There is no commit here to %s: those of the target branch are never rewritten. Make a new one with /herald commit.", r.change)
	case r.change == amend:
		return commitTask + amendTask + domain.Fence(history.Last.Message) + "\n\n" + r.wishesText() + history.Text + "\n", nil
	case len(work.Changes) == 0:
		return "", domain.Refuse("nothing-to-commit", "There is nothing to commit here. For work inside a submodule or a nested repository, start the agent there.")
	case history.Last != nil:
		return commitTask + foldTask + r.wishesText() + history.Text + "\n", nil
	}
	return commitTask + r.wishesText(), nil
}

// offerRewrite returns a rewrite that takes no uncommitted changes for a fresh
// approval, with the message that a hook made of one of its own, if one did.
func (r *run) offerRewrite(ctx context.Context, w step.Rewrite, hooked *git.HookChange) (herald.Propose, error) {
	if hooked != nil {
		w = w.Hooked(hooked.Number-1, hooked.Message)
	}
	return herald.Propose{Steps: []step.Step{{Rewrite: &w}}}, cmp.Or(r.actor.CheckMessages(w), r.actor.Repo.CheckRewrite(ctx, w))
}

// attemptUndoably makes steps that change history a step of the journal, and returns its name too.
func (h *Herald) attemptUndoably(ctx context.Context, r *run, args runArgs) (last executor.Result, undo string, err error) {
	state := r.State()
	remaining := state.Proposal.Remaining()
	if state.Approval == nil || !slices.ContainsFunc(remaining, step.Step.ChangesHistory) {
		last, err = h.attempt(ctx, r, args)
		return last, "", err
	}
	undo = h.journal.Rewriting(ctx, r.actor.Repo.Top, remaining[0], func() { last, err = h.attempt(ctx, r, args) })
	return last, undo, err
}

// historyAction says what a yes does, if the step changes history.
func historyAction(s step.Step) string {
	switch w := s.Rewrite; {
	case s.Push != nil && len(s.Push.Replaces) > 0:
		return "replace " + domain.Count(len(s.Push.Replaces), "commit") + " on the remote"
	case !s.ChangesHistory():
		return ""
	case w == nil:
		return "conclude the merge"
	case len(w.Dropped()) > 0:
		return "rewrite the branch and DROP " + domain.Count(len(w.Dropped()), "commit")
	case w.Amends():
		return amend
	}
	return "rewrite the branch"
}

// afterHistory says how to undo a change of history, and how to publish it unless the run goes on to that.
func afterHistory(state herald.State, undo string) (text string) {
	if undo != "" {
		text = "\n\n`/docket undo " + undo + "` takes this back."
	}
	if w := state.Proposal.Steps[0].Rewrite; w != nil && w.Published() && state.Proposal.Complete() && state.Mode != herald.FullMode {
		text += "\n\nThe remote still has the old commits. Do not pull them: `/herald request` replaces them."
	}
	return text
}
