//go:build ship

package messyday

import (
	"fmt"
	"os"
	"slices"
	"time"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
)

// objections are what the team has against the evening's change. The days take them in turn.
var objections = []func(*day, change.Snapshot){nil, (*day).requestChanges, (*day).label, (*day).askToHold, (*day).failCheck, nil}

// evening is when everybody stops opposing. What was under way must then reach main,
// and so must one more change, and Docket must know where each commit came from.
func (d *day) evening() {
	d.say("evening")
	d.fuse.Store(0)
	_ = os.Remove(d.meanwhile()) // There may be none.
	d.obliging.Store(true)
	for name, text := range filesIn(d.Repo.Dir) { // The agent's lines cannot go without a new file that may be the user's.
		agents := tagsIn(text).by(theAgent)
		recent := len(agents.without(d.inherited))
		shared := len(agents) > 0 && len(tagsIn(text).by(theUser)) > 0 || 0 < recent && recent < len(agents)
		// So may one of main's that the branch has deleted, as the user's undo brings it back.
		if (shared || len(agents) > 0 && d.holds("main", name)) && !d.holds("HEAD", name) {
			d.judge.entangle()
		}
	}
	for _, part := range []func(*day){(*day).finishRequests, (*day).makeLastChange, (*day).inquire} {
		if d.judge.satisfied() {
			d.play(part)
		}
	}
}

func (d *day) holds(commit, file string) bool { return d.Repo.Git("ls-tree", commit, "--", file) != "" }

// finishRequests has the agent complete the session's requests, from the oldest on, and the team let them through.
func (d *day) finishRequests() {
	d.slash("pr-flow", "on")
	d.judge.release()
	d.slash("pr-flow", "release")
	for _, request := range d.openRequests() {
		if d.judge.unopposed(d.forge.Request(request.Ref.Number)) && d.goTo(request.SourceBranch) {
			d.play(turn((*day).ready))
			if d.rewritten {
				d.play((*day).heraldRequest)
				d.play(turn((*day).ready))
			}
			d.land(request.Ref.Number)
		}
	}
}

// goTo switches branch, and first puts uncommitted work aside if that is in the way.
func (d *day) goTo(branch string) bool {
	return d.userRuns(fmt.Sprintf("git switch %s || { git stash --include-untracked && git switch %[1]s; }", branch))
}

// land clears away all that the team could hold against a request, and waits for its merge.
func (d *day) land(number int) {
	for try := range 6 {
		request := d.forge.Request(number)
		if !d.judge.satisfied() || !d.judge.unopposed(request) {
			return
		}
		d.play(func(d *day) {
			d.say("team lets #%d through", number)
			d.forge.Unlabel(number)
			// Silence is tried first, where nobody has spoken.
			if len(request.Reviews)+len(request.Comments) > 0 || d.chance(0.5) {
				d.forge.Approve(reviewer, number)
			}
			if try > 0 || len(request.Checks) > 0 {
				d.check(request, change.Passed)
			}
			d.run(func(d *day) { d.answerAll(d.tool("pr_flow", args{"action": "status", "request": number}).Text) })
			d.pass(35 * time.Minute)
		})
	}
	if d.judge.unopposed(d.forge.Request(number)) {
		d.slash("pr-flow", "status")
		d.judge.fault(noStall, "nobody opposes #%d, and it has not merged", number)
	}
}

// makeLastChange starts from main, beside whatever the user has uncommitted.
func (d *day) makeLastChange() {
	d.userRuns(fmt.Sprintf("git fetch --quiet && git stash --include-untracked && git branch %s main && { git switch -C main origin/main || git switch --no-track -c %s origin/main; }",
		d.name("kept"), d.name("topic")))
	d.save()
	d.judge.startAfresh()
	name, line := d.name("last")+".txt", d.name(string(theAgent))
	d.play(turn(func(d *day) { d.write(name, func(string) string { return line + "\n" }) }, (*day).ready))
	if i := slices.IndexFunc(d.openRequests(), func(r change.Snapshot) bool { return r.SourceBranch == d.branch() }); i >= 0 {
		request := d.openRequests()[i]
		if d.lastObjection != nil {
			d.contest(request, name)
		}
		d.land(request.Ref.Number)
		if d.judge.leftToUser(request.SourceBranch) { // The flow was allowed by day, and got no further then.
			d.play(func(d *day) { d.slash("pr-flow", "merge") })
		}
	}
	d.judge.expectOnMain(tag(line))
}

// contest holds a request up past its window, before and after the agent's fix to a file.
// By day such a round is seldom completed, as something else comes between.
func (d *day) contest(request change.Snapshot, file string) {
	d.play(func(d *day) {
		d.say("team objects to #%d", request.Ref.Number)
		d.lastObjection(d, request)
		d.outlastWindow()
	})
	fix := d.name(string(theAgent))
	d.play(turn(func(d *day) { d.write(file, func(text string) string { return text + fix + "\n" }) }, (*day).publish))
	d.play((*day).outlastWindow)
}

// outlastWindow takes more than one poll, as the forge may not know at the first whether a request can merge.
func (d *day) outlastWindow() {
	for _, span := range []time.Duration{35 * time.Minute, time.Minute, time.Minute} {
		d.pass(span)
	}
}

func (d *day) inquire() {
	docket := func(words ...string) testkit.Result { return d.Run(d.command(theUser, d.program, words...)) }
	d.Repo.Git("fetch", "--quiet", "origin")
	d.judge.examine(func(commit string) testkit.Result { return docket("why", "--json", commit) })
	d.judge.countAnswers()
	if result := docket("verify"); result.Status != 0 {
		d.judge.fault(nothingLost, "the log does not verify: %s%s", result.Stdout, result.Stderr)
	}
}
