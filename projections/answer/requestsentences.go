package answer

import (
	"fmt"
	"slices"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/projections"
)

func (t *telling) answerForRequest(ref change.Ref, episodes [][]projections.Entry) {
	all := slices.Concat(episodes...)
	slices.SortFunc(all, projections.Chronologically)
	t.Request = requestIn(all)
	merge := slices.ContainsFunc(all, func(e projections.Entry) bool { return t.Commit != "" && mergeCommit(e) == t.Commit })
	if merge && len(t.Answer) == 0 {
		t.say("This is the commit that merged %s.", ref)
	} else if t.Commit != "" && len(t.Answer) == 0 {
		t.say(unknownMaker)
	}
	opened := false
	for _, episode := range episodes {
		for _, p := range proposalsOf(episode) {
			if p.opened() {
				t.say("%s. %s", opening(p, ref), p.Standing)
				opened = true
			}
		}
	}
	switch {
	case opened:
	case mergingCommand(episodes) != nil:
		t.say("Docket has no record of who opened %s.", ref)
	default:
		t.say("Docket only watched %s, and has no record of who opened it.", ref)
	}
	t.answerForEnd(all, mergingCommand(episodes))
}

// mergingCommand returns the last episode in which a command merged the request or set it to merge, or nil.
func mergingCommand(episodes [][]projections.Entry) []projections.Entry {
	for _, episode := range slices.Backward(episodes) {
		if result := projections.Last[guard.Finished](episode); result != nil && len(result.Merged) > 0 {
			return episode
		}
	}
	return nil
}

func opening(p *Proposal, ref change.Ref) string {
	_, pushed := p.outgoing()
	switch reused := p.Results[len(p.Results)-1].Reused; {
	case pushed && reused:
		return fmt.Sprintf("Pushed by Docket to %s, which was open already", ref)
	case pushed:
		return fmt.Sprintf("Pushed by Docket and opened as %s", ref)
	case reused:
		return fmt.Sprintf("Docket took up %s, which was open already", ref)
	}
	return fmt.Sprintf("Docket opened %s", ref)
}

// answerForEnd says how the request ended, if it has, and brings it up to date.
func (t *telling) answerForEnd(all, command []projections.Entry) {
	if t.Request == nil {
		return
	}
	request := asLastSeen(*t.Request, all)
	t.Request = &request
	switch attempt, result := lastMerge(all); {
	case request.State == change.Closed:
		t.end("The request was closed without merging.")
	case command != nil && result.Outcome != step.Done:
		t.end("A command of the agent's %s. %s", projections.Last[guard.Finished](command).Merged[0], guarded(command, nil))
	case request.State != change.Merged:
	case attempt == nil || result.Outcome == step.Failed:
		t.end("The request was merged on the forge. Docket has no record of who did it.")
	case attempt.Ordered:
		t.end("%s decided in a dialog to merge %s (%s), %s.", subject(orderIn(all)), domain.ShortID(attempt.Head), attempt.Method, attempt.Why)
	case result.Queued:
		t.end("The request was merged after Docket had put it in the merge queue, under the grant: %s.", attempt.Why)
	case result.Outcome != step.Done:
		t.end("The request was merged after an attempt of Docket's whose result is not known, made under the grant: %s.", attempt.Why)
	case attempt.Unattended:
		t.end("Docket merged the request (%s) unattended, as the grant allowed: %s.", attempt.Method, attempt.Why)
	default:
		t.end("Docket merged the request (%s) under the grant: %s.", attempt.Method, attempt.Why)
	}
}

func orderIn(entries []projections.Entry) (order projections.Entry) {
	for _, entry := range entries {
		if entry.Type == (prflow.Ordered{}).Type() {
			order = entry
		}
	}
	return order
}

// asLastSeen applies to a request what its flow found or did later.
func asLastSeen(request change.Request, entries []projections.Entry) change.Request {
	for _, e := range editsIn(entries) {
		if e.Update != nil && e.Update.Title != "" && e.result.Outcome == step.Done {
			request.Title = e.Update.Title
		}
	}
	for _, entry := range entries {
		switch e := entry.Event().(type) {
		case watch.Merged:
			return e.Request
		case prflow.Observed:
			request.Draft, request.TargetBranch = e.Draft, e.Target
		case prflow.Pushed:
			request.Head = e.Head
		case prflow.Ended:
			if e.Why == prflow.Merged || e.Why == prflow.Closed {
				request.State, request.MergeCommit = change.State(e.Why), e.Commit
			}
		}
	}
	return request
}
