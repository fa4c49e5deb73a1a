package herald

import (
	"context"
	"errors"
	"fmt"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
)

func (h *Herald) onInput(ctx context.Context, s agent.Session, input agent.Input) (bool, error) {
	if input.Source != herald.FromExtension {
		h.asked.Store(herald.AsksForMore(input.Text) || input.Queued && h.asked.Load())
	}
	r, inactive := h.active()
	if inactive != nil || !r.State().Pending() {
		return false, nil
	}
	before := r.State()
	hear := herald.Hear{
		Text: input.Text, Source: input.Source, Process: before.Process,
		Attached: input.Images > 0, Queued: input.Queued, HasUI: s.HasUI,
	}
	presence, err := h.host.Find(ctx, markOf(before.Proposal.ID))
	if presence.OnBranch {
		hear.Shown, hear.LastSaid = before.Proposal.ID, presence.LastSaid
	}
	_, events, recordErr := r.Do(ctx, hear)
	if err = errors.Join(err, recordErr); err != nil {
		// The words may have been "stop", and an earlier reply must not stand for them.
		_ = h.leave(ctx, herald.Failed, "your reply could not be recorded") // most likely the same error again
		return true, err
	}
	for _, event := range events {
		if approved, ok := event.(herald.Approved); ok {
			// In the background, because Pi takes no /herald cancel during a hook.
			go h.performUnasked(r, approved)
			return true, nil
		} else if reply, ok := event.(herald.Replied); ok && reply.Withdraws {
			h.tellWithdrawal(r.State().Proposal)
		}
	}
	r.more.CompareAndSwap(false, h.asked.Load())
	h.offerTools()
	return false, errors.Join(h.remindOfDialog(ctx, s), h.handOverYes(ctx, r.State()))
}

// handOverYes is for a plain yes that the rule has not read, which the model would otherwise leave to Herald.
func (h *Herald) handOverYes(ctx context.Context, state herald.State) (err error) {
	if reply := state.Reply; reply != nil && reply.Barred == "" && state.Approval == nil && herald.IsPlainYes(reply.Text) {
		text := "Herald has not acted on the yes that follows, which may answer you. Only if it approves " + state.Proposal.ID + ", call herald_report_reply."
		_, err = h.host.Send(ctx, agent.Message{Kind: label, Text: text, Hidden: true})
	}
	return err
}

// tellWithdrawal says at once what typing has done, since the step in progress may be slow.
func (h *Herald) tellWithdrawal(proposal step.Sequence) {
	waiting := len(proposal.Remaining())
	if proposal.Open {
		waiting--
	}
	if waiting > 0 {
		h.host.Notify(agent.Warning, "What you typed withdrew your approval, so "+domain.Count(waiting, "remaining step")+" will not run.")
	}
}

type reportArgs struct {
	ProposalID string            `json:"proposalId"`
	Assessment herald.Assessment `json:"assessment"`
}

func (h *Herald) reportReply(ctx context.Context, _ agent.Session, args reportArgs) (result agent.ToolResult, err error) {
	r, err := h.active()
	if err != nil {
		return result, err
	}
	_, events, err := r.Do(ctx, herald.Report{Proposal: args.ProposalID, Assessment: args.Assessment, Process: r.State().Process})
	if err != nil {
		return result, err
	}
	report := events[0].(herald.Reported)
	if report.Barred != "" {
		return result, domain.Refuse("cannot-approve", "The reply %s cannot approve, because %s. Nothing is approved. Revise the proposal if they asked for that, or else ask them to reply again.", domain.Quote(report.Words), report.Barred)
	}
	if report.Assessment == herald.Denial || report.Assessment == herald.Conditional {
		h.takeBackTrial(ctx, r)
	}
	next := map[herald.Assessment]string{
		herald.Approval:    "Call herald_run_command with the proposal's id and no index.",
		herald.Denial:      "Nothing is approved. Make a new proposal if they said what to change; if they want none, call herald_finish as cancelled.",
		herald.Conditional: "Nothing is approved. Make a new proposal that meets the condition.",
		herald.Unclear:     "Nothing is approved. Answer them, and wait for their next reply.",
	}[report.Assessment]
	return agent.ToolResult{Text: fmt.Sprintf("The reply %s is recorded as %s. %s", domain.Quote(report.Words), report.Assessment, next)}, nil
}

type finishArgs struct {
	Status  herald.Outcome `json:"status"`
	Summary string         `json:"summary"`
}

func (h *Herald) finish(ctx context.Context, _ agent.Session, args finishArgs) (result agent.ToolResult, err error) {
	r := h.run.Load()
	if r == nil {
		return result, herald.ErrNoRun
	}
	state, ended, err := r.Do(ctx, herald.Finish{Outcome: args.Status, Summary: args.Summary})
	if err != nil {
		return result, err
	} else if len(ended) > 0 {
		h.takeBackIfDeclined(ctx, r, args.Status)
	}
	return agent.ToolResult{Text: state.Ended.String()}, nil
}
