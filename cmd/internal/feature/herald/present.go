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
	if r.byDialog {
		prompt = fmt.Sprintf("\n\nOnly Docket's dialog approves it; ask for that if none opens. `docket show %s` has the diff.", e.ID)
	}
	return agent.Message{
		Kind: label, Mark: markOf(e.ID),
		Text:     view.Outline(proposal, maxListed).Markdown() + prompt,
		Expanded: view.Proposal(proposal, maxListed).WithDiffs(r.actor.Repo.Patches(ctx, maxDiff)).Markdown() + prompt,
	}
}

// actionOf says in a few words what a yes does.
func actionOf(steps []step.Step) string {
	if action := historyAction(steps[0]); action != "" {
		return action
	}
	request, push := step.RequestIn(steps), step.PushIn(steps)
	switch pushes := push != nil && !push.UpToDate(); {
	case request == nil:
		return "commit"
	case request.Existing == nil && pushes:
		return "push and open the request"
	case request.Existing == nil:
		return "open the request"
	case !pushes:
		return "change the open request"
	case steps[len(steps)-1].Edit() != nil:
		return "push and change the open request"
	}
	return "push to the open request"
}

func howToAnswer(e herald.Proposed) string {
	action, also := actionOf(e.Steps), ""
	if len(step.NewMessages(e.Steps)) > 0 {
		also = "`/herald edit` rewords, "
	}
	return fmt.Sprintf("Reply **yes** to %s, or say what to change. (%s)\n%s`/herald cancel` ends it.", action, e.ID, also)
}
