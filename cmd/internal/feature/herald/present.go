package herald

import (
	"fmt"

	"docket/domain/herald"
	"docket/domain/step"
	"docket/projections/answer"
	"docket/projections/view"
)

// maxListed bounds a list in the chat.
const maxListed = 100

// present returns a proposal and how to answer it. earlier is what remained of
// the proposal that it replaces, if any.
func present(e herald.Proposed, earlier []step.Step) string {
	action := "commit"
	if request := e.Steps[len(e.Steps)-1].Request; request != nil && request.Existing != nil {
		action = "push to the open request"
	} else if request != nil {
		action = "push and open the request"
	}
	return fmt.Sprintf("%s\n\nReply **yes** to %s, or say what to change. `/herald cancel` leaves. (%s)",
		view.Proposal(answer.Proposed(e, earlier), maxListed).Markdown(), action, e.ID)
}
