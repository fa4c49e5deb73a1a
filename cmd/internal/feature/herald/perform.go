package herald

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/forge/local/git"
	"docket/projections/view"
)

type runArgs struct {
	ProposalID   string `json:"proposalId"`
	CommandIndex *int   `json:"commandIndex"`
}

// outcome is what performing some steps leaves for the model.
type outcome struct {
	// task is empty if the next word is the person's.
	task   string
	failed bool
}

func (h *Herald) runCommand(ctx context.Context, s agent.Session, args runArgs) (agent.ToolResult, error) {
	r, err := h.active()
	if err != nil {
		return agent.ToolResult{}, err
	}
	ctx, cancel := r.within(ctx)
	defer cancel()
	if s.DialogsOnly {
		if err := h.askApproval(ctx, r, args.ProposalID); err != nil {
			return agent.ToolResult{}, err
		}
	}
	out, err := h.perform(ctx, r, args, "Result")
	if out.task == "" && !out.failed && r.State().Light { // Their own words may have asked for more.
		out.task = goOn
	}
	if out.task == "" {
		return agent.ToolResult{Text: "The result is shown to the user.", Failed: out.failed, EndsTurn: true}, err
	}
	return agent.ToolResult{Text: out.task, Failed: out.failed}, err
}

// performUnasked runs a stage that the rule approved. The model is woken only
// if there is work for it.
func (h *Herald) performUnasked(r *run, approved herald.Approved) {
	ctx := context.WithoutCancel(r.life)
	out, err := h.perform(r.life, r, runArgs{ProposalID: approved.Proposal}, "You replied "+domain.Quote(strings.TrimSpace(approved.Words)))
	if err == nil && out.task != "" && r.life.Err() == nil {
		h.showStatusOrNone(r, "planning")
		err = h.instruct(ctx, out.task)
	}
	// A refusal means that a second yes found the work under way, or a later reply stopped it.
	if code := domain.RefusalCode(err); err != nil && (code == "" || code == "blocked-by-rule") && r.life.Err() == nil {
		h.host.Notify(agent.Error, "Docket: "+err.Error())
		_ = h.leave(ctx, herald.Failed, err.Error()) // most likely the same error again
	}
	if out.task != "" && h.running() {
		return
	}
	if s, err := h.host.Session(ctx); err == nil && s.Idle { // Otherwise onSettled follows.
		if err := h.rest(ctx); err != nil && r.life.Err() == nil {
			h.host.Notify(agent.Error, "Docket: "+err.Error())
		}
	}
}

// perform attempts the step that args names, or all that remain, and shows the results.
func (h *Herald) perform(ctx context.Context, r *run, args runArgs, title string) (_ outcome, err error) {
	defer engine.Recover("an approved step", &err)
	if !r.working.TryLock() {
		return outcome{}, domain.Refuse("step-running", "The approved steps are already running. Wait for their result.")
	}
	defer r.working.Unlock()
	r.performing.Store(true)
	defer r.performing.Store(false)
	from := r.State().Proposal.Next().Index
	last, undo, err := h.attemptUndoably(ctx, r, args)
	h.acceptSetup(ctx, r)
	if proposal := r.State().Proposal; len(proposal.Results) > from {
		text := view.Results(title, proposal, from).Markdown()
		if domain.RefusalCode(err) == "not-approved" {
			text += "\n\nWhat you typed withdrew your approval from the steps that did not run."
		}
		text += afterHistory(r.State(), undo)
		err = errors.Join(err, h.show(context.WithoutCancel(ctx), text))
	}
	if err != nil || ctx.Err() != nil {
		return outcome{failed: true}, err
	}
	return h.proceed(ctx, r, last)
}

func (h *Herald) attempt(ctx context.Context, r *run, args runArgs) (executor.Result, error) {
	terms := r.actor.Terms(ctx, "")
	workflow := executor.Workflow{Record: r.record, Attempt: func(ctx context.Context) (step.Sequence, error) {
		command := herald.Attempt{Proposal: args.ProposalID, Index: r.State().Proposal.Next().Index, Process: r.State().Process, Terms: terms}
		if args.CommandIndex != nil {
			command.Index = *args.CommandIndex
		}
		state, _, err := r.Do(ctx, command)
		if err == nil {
			h.showStatus(r, fmt.Sprintf("step %d of %d", command.Index+1, len(state.Proposal.Steps)))
		}
		return state.Proposal, err
	}}
	for {
		last, err := r.actor.Step(ctx, workflow)
		if errors.Is(err, executor.ErrNoReply) && ctx.Err() == nil {
			last, err = r.settleLost(ctx, err)
		}
		if err != nil || args.CommandIndex != nil || !r.State().Pending() || ctx.Err() != nil {
			return last, err
		}
	}
}

// settleLost looks whether an edit whose reply was lost took effect, and ends the run if not.
func (r *run) settleLost(ctx context.Context, lost error) (last executor.Result, err error) {
	last.Finished, err = r.actor.Settle(ctx, r.State().Proposal, r.record)
	if err == nil && last.Outcome != step.Done {
		last.Cause = lost
		_, _, err = r.Do(ctx, herald.End{Outcome: herald.Failed, Summary: lost.Error()})
	}
	return last, err
}

// proceed takes the run to whatever follows its latest step.
func (h *Herald) proceed(ctx context.Context, r *run, last executor.Result) (outcome, error) {
	state := r.State()
	hooked, altered := errors.AsType[*git.HookChange](last.Cause)
	switch {
	case !state.Active() && state.Light && last.Cause == nil && r.more.Load():
		return outcome{task: goOn}, nil
	case !state.Active():
		return outcome{failed: last.Cause != nil}, nil
	case state.Pending():
		return outcome{task: fmt.Sprintf("Step %d is done. The next is step %d.\n%s", last.Index, last.Index+1, last.Output)}, nil
	case last.Cause == nil:
		return h.beginRequestStage(ctx, r)
	case altered:
		// If the hooks' result cannot be proposed as it is, the model takes over below.
		if proposal, err := r.replan(ctx, state.Proposal.Remaining(), hooked); err == nil {
			proposal.Reason = hooked.Error()
			_, err = h.propose(ctx, r, proposal)
			return outcome{failed: true}, err
		}
	}
	return outcome{failed: true, task: fmt.Sprintf("Step %d made no commit, and the steps after it did not run:\n%s\n"+
		"If you can fix the cause, do that and propose the remaining commits again. Never skip a hook or turn off signing. Otherwise tell the user and call herald_finish as failed.",
		last.Index, domain.Fence(last.Detail))}, nil
}

func (h *Herald) beginRequestStage(ctx context.Context, r *run) (outcome, error) {
	h.showStatus(r, "reading the remote")
	brief, err := r.requestBrief(ctx)
	if err == nil {
		return outcome{task: "The commits are made. Their approval does not cover the push or the request.\n\n" + brief}, nil
	}
	_, _, endErr := r.Do(ctx, herald.End{Outcome: herald.Failed, Summary: err.Error()})
	return outcome{failed: true}, errors.Join(endErr, h.show(ctx, "**The commits are made, but no request can follow.**\n"+domain.Fence(err.Error())))
}
