package answer

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/projections"
)

func (t *telling) say(format string, args ...any) {
	if line := domain.OneLine(fmt.Sprintf(format, args...)); !slices.Contains(t.Answer, line) {
		t.Answer = append(t.Answer, line)
	}
}

// end says how a request ended, which comes after all else.
func (t *telling) end(format string, args ...any) {
	t.endings = append(t.endings, domain.OneLine(fmt.Sprintf(format, args...)))
}

// conclude returns the story, which names a grant once for all the acts in a row that it covered.
func (t *telling) conclude() Story {
	for _, ending := range t.endings {
		t.say("%s", ending)
	}
	story, last := t.finish(), ""
	var grants []string
	for _, entry := range story.Events {
		if entry.Type == (prflow.Granted{}).Type() {
			grants = append(grants, granted([]projections.Entry{entry}))
		}
	}
	for i, line := range story.Answer {
		if at := slices.IndexFunc(grants, func(grant string) bool { return strings.HasSuffix(line, grant) }); at >= 0 && grants[at] == last {
			story.Answer[i] = strings.TrimSuffix(line, last) + "The same grant covered it."
		} else if at >= 0 {
			last = grants[at]
		}
	}
	return story
}

// answerForCommit says what a proposal did to the commit: it made it at that
// index, or else was to push it.
func (t *telling) answerForCommit(p *Proposal, made int) {
	_, pushed := p.outgoing()
	switch {
	case made >= 0:
		verb := "Rewritten"
		if commit := p.Steps[made].Commit; commit != nil {
			verb, t.Subject = "Committed", commit.Subject()
		} else if p.Steps[made].Rewrite == nil {
			verb = "Made"
		}
		if p.done(made) {
			t.say("%s by Docket. %s", verb, p.Standing)
		} else {
			t.say("Built by Docket, but not known to be on its branch (%s). %s", p.outcome(made), p.Standing)
		}
		return
	case len(t.Answer) == 0:
		t.say(unknownMaker)
	}
	if i := slices.IndexFunc(p.Results, func(result step.Finished) bool { return len(result.Overwrote) > 0 }); i >= 0 {
		t.say("Force-pushed by Docket, overwriting %s. %s", domain.SomeIDs(p.Results[i].Overwrote), p.Standing)
	} else if pushed && !p.opened() {
		t.say("Pushed by Docket. %s", p.Standing)
	}
}

// guarded says why the guard let a command through. Flow holds its grant, if any.
func guarded(episode, flow []projections.Entry) string {
	user := subject(episode[0])
	passed := projections.Last[guard.Passed](episode)
	answered := projections.Last[guard.Answered](episode)
	switch {
	case answered != nil && answered.ForSession:
		return user + " allowed it, and the like for the session, in a dialog."
	case passed == nil, passed.Ground == policy.Once:
		return user + " allowed it once, in a dialog."
	case passed.Ground == policy.UnderGrant:
		return granted(flow)
	case passed.Ground == policy.ForSession && len(passed.Rules) == 0:
		return user + " had allowed that kind of act for the session."
	case len(passed.Rules) > 0:
		return user + " has a rule that allowed it: " + domain.Some(passed.Rules, 3) + "."
	case passed.Ground == policy.AsRetry:
		return "It repeated one that " + episode[0].Who() + " had just allowed and that had failed."
	case passed.Ground == policy.AsJob:
		return "It was a background job of one that " + episode[0].Who() + " had just allowed."
	case passed.Ground == policy.InWarnMode:
		return "Nobody was asked, because the guard was set to warn."
	}
	return domain.OneLine(fmt.Sprintf("Nobody was asked, on the ground %q.", passed.Ground))
}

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
