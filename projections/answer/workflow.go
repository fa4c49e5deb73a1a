package answer

import (
	"cmp"
	"slices"

	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/journal"
	"docket/domain/lineage"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/projections"
)

// workflow reads one stream into the records.
type workflow struct {
	*records
	// approval is the one in force, and order the user's last decision to merge.
	approval, order *Approval
	given           []*Approval
	// steps are those of the plan in hand, unless it has only commits.
	steps []step.Step
	// opened is the workflow's request, and pushed the commits of its last push.
	opened *request
	pushed []string
}

func (w *workflow) take(e projections.Entry) {
	if !bearsOnCommits(e) {
		w.steps = nil
		return
	}
	w.noteApproval(e)
	switch event := e.Event().(type) {
	case herald.Proposed:
		w.steps = event.Steps
	case prflow.Planned:
		w.steps = event.Steps
	case prflow.Attempted:
		w.steps = []step.Step{event.Step()}
	case prflow.Finished:
		w.finished(e, step.Finished{Outcome: event.Outcome})
	case step.Built:
		w.noteMade(event.Commit, making{at: e, approval: w.approval})
	case step.Finished:
		w.finished(e, event)
	case guard.Finished:
		w.ran(e, event)
	case journal.Stepped:
		w.commanded(e, lineage.IDs(event.Prints), event.Prints)
	case journal.Unpermitted:
		w.commanded(e, event.Commits, event.Prints)
	case watch.Merged:
		w.request(event.Request)
	case prflow.Read:
		w.request(event.Request).read(e, event.Reviews)
	default:
		w.observed(e)
	}
}

func (w *workflow) noteApproval(e projections.Entry) {
	given := approvalBy(e)
	switch e.Event().(type) {
	case prflow.Ordered:
		w.order = given
	case prflow.Granted:
		w.approval, w.opened, w.pushed = given, nil, nil
	default:
		w.approval = cmp.Or(given, w.approval)
	}
	if given != nil {
		w.given = append(w.given, given)
	}
	// The forge may tell the login only after the user has answered.
	login := e.Login
	if result, ok := e.Event().(step.Finished); ok && result.Request != nil && !result.Reused {
		login = cmp.Or(login, result.Request.Author.Login)
	}
	for _, earlier := range w.given {
		if earlier.User == e.User {
			earlier.Login = cmp.Or(earlier.Login, login)
		}
	}
}

func (w *workflow) finished(e projections.Entry, result step.Finished) {
	if result.Outcome == step.Failed {
		return
	}
	var s step.Step
	if result.Index < len(w.steps) {
		s = w.steps[result.Index]
	}
	w.notePrints(result.Prints)
	switch {
	case s.Rewrite != nil:
		w.rewrote(e, s, result)
	case s.Push != nil:
		w.pushed = pushedBy(*s.Push)
	case result.Request != nil:
		w.opened = w.request(*result.Request)
	case s.Merge != nil && w.opened != nil:
		w.opened.merge = &making{at: e, approval: w.approval}
		if s.Merge.Ordered {
			w.opened.merge.approval = w.order
		}
		w.mergedAs[result.Commit] = w.opened
	default:
		for _, id := range lineage.IDs(result.Prints) {
			w.noteMade(id, making{at: e, approval: w.approval})
		}
	}
	if s.CatchUp != nil {
		w.pushed = []string{s.CatchUp.Commit}
	}
	if w.opened != nil {
		w.carries(w.opened, w.pushed)
		w.pushed = nil
	}
}

// pushedBy returns the newest commits that a push has beyond its target.
func pushedBy(push step.Push) []string {
	ids := []string{push.Commit}
	for _, commit := range push.Outgoing {
		ids = append(ids, commit.ID)
	}
	return slices.Compact(ids)
}

func (w *workflow) rewrote(e projections.Entry, s step.Step, result step.Finished) {
	for i, id := range result.Made(s) {
		if i < len(s.Rewrite.After) {
			after := s.Rewrite.After[i]
			w.noteMade(id, making{at: e, approval: w.approval, replaces: after.From, replayed: len(after.From) > 0 && len(after.Takes) == 0})
		}
	}
}

func (w *workflow) ran(e projections.Entry, result guard.Finished) {
	w.commanded(e, result.Commits, result.Prints)
	for _, merged := range result.Merged {
		r := w.request(merged.Request)
		r.merge = &making{at: e, approval: w.approval}
		w.carries(r, merged.Commits)
		r.read(e, merged.Reviews)
	}
}

// commanded notes the commits of a command of the agent's.
func (w *workflow) commanded(e projections.Entry, commits []string, prints []lineage.Print) {
	w.notePrints(prints)
	for _, id := range commits {
		w.noteMade(id, making{at: e, approval: w.approval, replaces: w.prints[id].Replaces, replayed: w.prints[id].Replayed})
	}
}

// observed notes what a flow saw on the forge.
func (w *workflow) observed(e projections.Entry) {
	if w.opened == nil {
		return
	}
	switch event := e.Event().(type) {
	case prflow.Pushed:
		w.opened.head, w.requestOf[event.Head] = event.Head, w.opened
	case prflow.Reviewed:
		w.opened.reviews = append(w.opened.reviews, review{event.Review, e})
	case prflow.Ended:
		w.mergedAs[event.Commit] = w.opened
	}
}
