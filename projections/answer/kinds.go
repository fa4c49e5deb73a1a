package answer

import (
	"strings"

	"docket/domain"
	"docket/domain/journal"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/projections"
)

const editKind = "edit"

// stepKind says what a step is about, in a word that git's and forges' users have.
func stepKind(kind step.Kind) string {
	switch kind {
	case step.KindUpdate, step.KindReady, step.KindLabel, step.KindRetarget:
		return "request"
	case step.KindAnswer, step.KindResolve:
		return "comment"
	case step.KindPull, step.KindDelete, step.KindReturn, step.KindCatchUp:
		return "branch"
	case step.KindAskReview:
		return "review"
	case step.KindRerun:
		return "check"
	case step.KindDequeue:
		return "merge"
	default:
		return string(kind)
	}
}

// kindOf is stepKind for an event that is an action by itself.
func kindOf(e projections.Entry) string {
	switch event := e.Event().(type) {
	case journal.Stepped:
		return journalKind(event)
	case journal.Unpermitted:
		return "commit"
	case journal.Claimed:
		return "claim"
	case prflow.Attempted:
		return stepKind(event.Step().Kind())
	case prflow.Pushed:
		return "push"
	case prflow.Reviewed:
		return "review"
	case prflow.Commented, prflow.CommentSettled:
		return "comment"
	case prflow.CheckFailed, prflow.RerunWanted:
		return "check"
	case prflow.Conflicted:
		return "conflict"
	case prflow.Readied, prflow.Redrafted, prflow.Restacked:
		return "request"
	case prflow.Granted, prflow.Declined:
		return "grant"
	case prflow.Held, prflow.Released:
		return "hold"
	case prflow.Ordered, watch.Merged:
		return "merge"
	}
	return domain.OneLine(strings.Replace(projections.Family(e.Type), prflow.Machine.Kind, "flow", 1))
}

func journalKind(stepped journal.Stepped) string {
	if len(stepped.Undoes) > 0 {
		return "undo"
	} else if len(stepped.Prints) > 0 {
		return "commit"
	}
	return editKind
}
