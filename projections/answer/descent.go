package answer

import (
	"context"
	"slices"

	"docket/domain"
	"docket/domain/guard"
	"docket/domain/journal"
	"docket/domain/step"
	"docket/projections"
)

// mostSources is how many of a commit's sources have their stories told with its own.
const mostSources = 20

// addDescent adds the stories of the commits that this one was made from.
func (t *telling) addDescent(ctx context.Context, traced *tracer, told map[string]bool) error {
	told[t.Commit] = true
	a := traced.account(t.Commit)
	if a.Descent == nil || a.made == nil && traced.made[t.Commit] == nil {
		return nil
	}
	own := slices.DeleteFunc(t.Answer, func(line string) bool { return line == unknownMaker })
	first := 0
	if traced.made[t.Commit] != nil || traced.mergedAs[t.Commit] != nil {
		first = min(len(own), 1)
	}
	t.Answer = slices.Clone(own[:first])
	t.say("%s %s", a.Descent.found(), a.covered())
	var later []string
	for _, id := range a.Descent.From {
		if told[id] || len(told) > mostSources {
			continue
		}
		source := newTelling(t.log)
		if err := source.tellCommit(ctx, id); err != nil {
			return err
		} else if err := source.addDescent(ctx, traced, told); err != nil {
			return err
		}
		t.add(source.finish().Events...)
		t.say("%s: %s", domain.ShortID(id), source.Answer[0])
		later, t.endings = append(later, source.Answer[1:]...), append(t.endings, source.endings...)
		if t.Request == nil && a.Request != "" {
			t.Request = source.Request
		}
	}
	for _, line := range append(later, own[first:]...) {
		t.say("%s", line)
	}
	return nil
}

func (d Descent) found() string {
	made := "It was made from " + domain.SomeIDs(d.From)
	if len(d.From) > 1 {
		made = "It is a squash of " + domain.SomeIDs(d.From)
	}
	return made + map[Followed]string{
		ByIDs:        ", as the recorded ids show.",
		ByContent:    ", as its content shows.",
		ByAuthorship: ", as its author, date and subject or parent suggest.",
		ByMessage:    ", as its message suggests.",
	}[d.Followed]
}

// covered says whether an approval of the sources reaches the commit.
func (a Account) covered() string {
	switch content := a.Descent.Content; {
	case content == Unchecked:
		return "Docket lacks the commits to compare their content."
	case content == Changed && a.Status == Allowed:
		return "Its content has changed, so it rests on its own approval and not on the earlier one."
	case content == Changed:
		return "Its content has changed, so no approval covers it."
	case a.Status == Allowed:
		return "Its content is the same as what was approved."
	case a.Status == NoAgent:
		return "Its content is the same, and no agent is known to have written that."
	}
	return "Its content is the same, and no approval covers that."
}

// answerForCommand says what a command that the guard let through did to the commit.
func (t *telling) answerForCommand(episode, grant []projections.Entry) {
	result, allowed := projections.Last[guard.Finished](episode), guarded(episode, grant)
	if result == nil {
		return
	}
	if slices.Contains(result.Commits, t.Commit) {
		t.say("Made by a command of the agent's. %s", allowed)
	}
	for _, p := range result.Prints {
		if slices.Contains(p.Replaces, t.Commit) {
			t.afterMaking("Replaced with %s by a command of the agent's.", domain.ShortID(p.Commit))
		}
	}
	for _, push := range result.Pushed {
		if slices.Contains(push.Overwrote, t.Commit) || push.New == "" && push.Old == t.Commit {
			t.afterMaking("Taken off %s by a command of the agent's, which %s. %s", push.Ref, push, allowed)
		} else if push.New == t.Commit || slices.Contains(push.Commits, t.Commit) {
			t.afterMaking("Pushed by a command of the agent's, which %s. %s", push, allowed)
		}
	}
}

func (t *telling) answerForUnguarded(id string, e projections.Entry) {
	if id != t.Commit {
		return
	} else if e.Type == (journal.Unpermitted{}).Type() {
		t.say("It appeared during a call of the agent's that had no permission to commit.")
	} else {
		t.say("Made during a call of the agent's, with no permission: the guard was off.")
	}
}

// answerForRemoval says how a proposal took the commit off a branch, and reports whether it did.
func (t *telling) answerForRemoval(p *Proposal) (removed bool) {
	say := func(format string, args ...any) {
		t.afterMaking(format, args...)
		removed = true
	}
	for i, result := range p.Results {
		if at := slices.IndexFunc(result.Rewritten, func(pair step.Rewritten) bool { return pair.Old == t.Commit }); at >= 0 {
			say("Replaced with %s by Docket. %s", domain.ShortID(result.Rewritten[at].New), p.Standing)
		} else if slices.Contains(result.Dropped, t.Commit) {
			say("Dropped by Docket. %s", p.Standing)
		} else if push := p.Steps[i].Push; push != nil && slices.Contains(result.Overwrote, t.Commit) {
			say("Taken off %s/%s by Docket, which force-pushed %s. %s", push.Remote, push.Branch, domain.ShortID(push.Commit), p.Standing)
		}
	}
	return removed
}

const unknownMaker = "Docket has no record of who made this commit."

// afterMaking says something that comes after the commit's making, which the log may lack.
func (t *telling) afterMaking(format string, args ...any) {
	if len(t.Answer) == 0 {
		t.say(unknownMaker)
	}
	t.say(format, args...)
}
