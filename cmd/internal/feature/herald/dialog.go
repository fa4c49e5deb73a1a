package herald

import (
	"context"
	"fmt"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/command/argv"
	"docket/domain/herald"
	"docket/domain/step"
)

// Where the model can produce input that looks typed, only a dialog approves. It opens
// when the model asks to run a proposal.

const (
	decline = "No"
	revise  = "No, change something"
	// mostNamed steps fit in the smallest dialog.
	mostNamed = 3
)

// askNow tells the model how a proposal gets its answer.
func askNow(proposal string) string {
	return fmt.Sprintf("In this agent only Docket's dialog approves; a typed reply does not, even a yes. "+
		"To open it, call herald_run_command with proposalId %q.", proposal)
}

// awaitingDialog returns the proposal that one could approve now, or "".
func (h *Herald) awaitingDialog(s agent.Session) string {
	if r, err := h.active(); err == nil && s.DialogsOnly {
		if state := r.State(); state.Approval == nil && state.MayAsk(state.Proposal.ID, state.Process) == nil {
			return state.Proposal.ID
		}
	}
	return ""
}

// withDialogs has each of the tools that leaves a proposal waiting say what comes next.
func (h *Herald) withDialogs(tools []agent.Tool) []agent.Tool {
	for i, tool := range tools {
		tools[i].Run = func(ctx context.Context, s agent.Session, call agent.ToolCall) (agent.ToolResult, error) {
			before := h.awaitingDialog(s)
			result, err := tool.Run(ctx, s, call)
			switch proposal := h.awaitingDialog(s); {
			case proposal == "":
			case domain.RefusalCode(err) == "cannot-approve":
				err = domain.Refuse("cannot-approve", "Nothing is approved. %s", askNow(proposal))
			case proposal != before && err == nil:
				h.offerTools()
				result.Text = "Docket shows the user " + proposal + ", so do not repeat it. " + askNow(proposal) + " Do that now."
			}
			return result, err
		}
	}
	return tools
}

// remindOfDialog is for a reply to a proposal, which the model would otherwise leave to Herald.
func (h *Herald) remindOfDialog(ctx context.Context, s agent.Session) (err error) {
	if proposal := h.awaitingDialog(s); proposal != "" {
		_, err = h.host.Send(ctx, agent.Message{Kind: label, Text: askNow(proposal) + " Do that if the user accepts it as it is.", Hidden: true})
	}
	return err
}

// askApproval returns nil if the proposal is approved, now or earlier.
func (h *Herald) askApproval(ctx context.Context, r *run, proposal string) error {
	state := r.State()
	if state.Approval != nil {
		return nil
	} else if err := state.MayAsk(proposal, state.Process); err != nil {
		return err
	}
	if at, err := h.host.Find(ctx, markOf(proposal)); err != nil {
		return err
	} else if !at.OnBranch || at.Unseen {
		return domain.Refuse("not-shown", "The user has yet to be shown all of %s. Docket shows more after each call, so make the same call again.", proposal)
	}
	question := approvalQuestion(state.Proposal)
	reply, err := h.host.Ask(ctx, question)
	if err != nil {
		return domain.Refuse("not-approved", "Nothing is approved, because Docket's dialog failed: %v. Tell the user.", err)
	} else if reply.Choice == "" {
		return domain.Refuse("not-approved", "The user closed the dialog, so nothing is approved. End your turn and wait for them.")
	}
	approves, wish := reply.Choice == question.Options[2].Label, strings.TrimSpace(reply.Text)
	words := strings.TrimSuffix(reply.Choice+": "+wish, ": ")
	if _, _, err := r.Do(ctx, herald.Choose{Proposal: proposal, Process: state.Process, Words: words, Approves: approves}); err != nil || approves {
		return err
	}
	return h.declined(context.WithoutCancel(ctx), reply.Choice, wish)
}

func (h *Herald) declined(ctx context.Context, choice, wish string) error {
	if choice == revise && wish != "" {
		return domain.Refuse("not-approved", "Nothing is approved. Make a new proposal; the user said:\n%s", domain.Fence(wish))
	} else if choice == revise {
		return domain.Refuse("not-approved", "Nothing is approved. Ask the user what they want changed.")
	} else if err := h.leave(ctx, herald.Cancelled, "you declined the proposal"); err != nil {
		return err
	}
	return domain.Refuse("not-approved", "The user declined, and the run is over. Do not do it another way; ask them how to go on.")
}

func approvalQuestion(proposal step.Sequence) agent.Question {
	steps, action := proposal.Remaining(), actionOf(proposal.Steps)
	var named []string
	for _, s := range steps {
		named = append(named, argv.Shorten(s.String(), 68))
	}
	if len(named) > mostNamed {
		named = append(named[:mostNamed-1], "and "+domain.Count(len(named)-mostNamed+1, "more step"))
	}
	return agent.Question{
		Title: "Do exactly what " + proposal.ID + " shows above?", Detail: strings.Join(named, "\n"),
		Options: []agent.Option{{Label: decline}, {Label: revise, Asks: "What should change?"}, {Label: "Yes, " + action, Approves: true}},
	}
}
