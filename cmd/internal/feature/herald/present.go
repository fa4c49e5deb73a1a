package herald

import (
	"context"
	"fmt"

	"docket/cmd/internal/agent"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/projections/answer"
	"docket/projections/view"
)

const (
	// maxListed bounds a list in the chat, and maxDiff the bytes of diff in one message.
	maxListed = 100
	maxDiff   = 128 << 10
)

// present returns a proposal and how to answer it. earlier is what remained of
// the proposal that it replaces, if any.
func (r *run) present(ctx context.Context, e herald.Proposed, earlier []step.Step) agent.Message {
	proposal, prompt := answer.Proposed(e, earlier), "\n\n"+howToAnswer(e)
	return agent.Message{
		Kind: label, Mark: markOf(e.ID),
		Text:     view.Outline(proposal, maxListed).Markdown() + prompt,
		Expanded: view.Proposal(proposal, maxListed).WithDiffs(r.actor.Repo.Patches(ctx, maxDiff)).Markdown() + prompt,
	}
}

func howToAnswer(e herald.Proposed) string {
	action, also := "commit", ""
	if request := e.Steps[len(e.Steps)-1].Request; request != nil && request.Existing != nil {
		action = "push to the open request"
	} else if request != nil {
		action = "push and open the request"
	} else if e.Steps[0].Commit != nil {
		also = "`/herald edit` rewords, "
	}
	return fmt.Sprintf("Reply **yes** to %s, or say what to change. %s`/herald cancel` leaves. (%s)", action, also, e.ID)
}
