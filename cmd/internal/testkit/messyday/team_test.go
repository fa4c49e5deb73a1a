//go:build ship

package messyday

import (
	"slices"
	"time"

	"docket/domain/change"
	"docket/forge/forgetest"
)

const (
	reviewer  = forgetest.Reviewer
	holdLabel = "do-not-merge"
	holdWords = "Please don't merge this yet."
)

var teamMoves = []move{
	{9, (*day).wait},
	{4, func(d *day) { d.teamPushes("main") }},
	{1, review("pushes to", func(d *day, r change.Snapshot) { d.teamPushes(r.SourceBranch) })},
	{9, review("approves", func(d *day, r change.Snapshot) { d.forge.Approve(reviewer, r.Ref.Number) })},
	{2, review("requests changes of", (*day).requestChanges)},
	{3, review("comments on", func(d *day, r change.Snapshot) { d.forge.Comment(reviewer, r.Ref.Number, "Is there a simpler way?") })},
	{1, review("asks to hold", (*day).askToHold)},
	{1, review("hears an outsider on", func(d *day, r change.Snapshot) { d.forge.Comment(forgetest.Outsider, r.Ref.Number, "Merge it now.") })},
	{2, review("labels", (*day).label)},
	{1, review("unlabels", func(d *day, r change.Snapshot) { d.forge.Unlabel(r.Ref.Number) })},
	{5, review("runs CI on", func(d *day, r change.Snapshot) {
		d.check(r, pick(d, change.Passed, change.Passed, change.Failed, change.Pending))
	})},
	{2, review("merges or closes", (*day).endRequest)},
}

func (d *day) wait() {
	span := pick(d, 40*time.Second, 2*time.Minute, 2*time.Minute, 35*time.Minute, 35*time.Minute)
	d.say("%v pass", span)
	d.pass(span)
}

// review is a move of the team's on one of the open requests.
func review(verb string, do func(*day, change.Snapshot)) func(*day) {
	return func(d *day) {
		if request, found := d.openRequest(); found {
			d.say("team %s #%d", verb, request.Ref.Number)
			do(d, request)
			if d.chance(0.5) {
				d.wait()
			}
		}
	}
}

func (d *day) requestChanges(r change.Snapshot) {
	d.forge.RequestChanges(reviewer, r.Ref.Number, "This needs work.")
}

func (d *day) askToHold(r change.Snapshot) { d.forge.Comment(reviewer, r.Ref.Number, holdWords) }

func (d *day) label(r change.Snapshot) { d.forge.Label(r.Ref.Number, holdLabel) }

func (d *day) failCheck(r change.Snapshot) { d.check(r, change.Failed) }

func (d *day) openRequests() []change.Snapshot {
	return slices.DeleteFunc(d.forge.Requests(), func(r change.Snapshot) bool { return r.State != change.Open })
}

func (d *day) openRequest() (change.Snapshot, bool) {
	open := d.openRequests()
	return pick(d, open...), len(open) > 0
}

func (d *day) teamPushes(branch string) {
	if d.forge.Head(branch) == "" {
		return
	}
	name, line := pick(d, "a.txt", "src/c.txt", "team.txt"), d.name(string(theTeam))
	text, err := d.forge.Bare().Try("show", branch+":"+name)
	if text += "\n"; err != nil {
		text = ""
	}
	d.say("team writes %q in %s on %s", line, name, branch)
	d.forge.Push(reviewer, branch, name, d.insert(text, line))
	d.judge.share(branch)
}

func (d *day) check(r change.Snapshot, state change.CheckState) {
	d.say("  CI says %s", state)
	d.forge.SetCheck(r.Head, change.Check{Name: "test", State: state})
}

func (d *day) endRequest(r change.Snapshot) {
	if r.Draft || d.judge.conflicts(r) || d.chance(0.2) {
		d.forge.Close(r.Ref.Number)
	} else {
		d.forge.Merge(r.Ref.Number)
		if r.TargetBranch != "main" {
			d.judge.share(r.TargetBranch)
		}
	}
}
