package answer

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/guard"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/step"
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
