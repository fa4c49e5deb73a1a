package prflow_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
)

// trial plays reviewers, CI, the agent and crashes against a flow. It judges
// each merge by what it has itself done to the forge, not by the flow's state.
type trial struct {
	*world
	settings prflow.Settings
	verdicts map[change.User]change.Review
	// owed holds the author of each comment that has had no answer or approval.
	owed map[string]change.User
	// pushed is the time of the last push, or of becoming ready.
	pushed time.Time
	merges int
}

// Few orders get as far as one lone reason, so a hundred trials are too few.
func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000") // The command line can still override them.
	m.Run()
}

func TestNeverMergesAgainstTheGateAndAlwaysConcludes(t *testing.T) {
	merged := 0
	play := func(t *rapid.T) {
		w := inReview(t,
			prflow.ReviewMinutes, pick(t, "0", "0.5", "30", "30"),
			prflow.WaitForChecks, pick(t, "on", "on", "off"),
			prflow.AutoMerge, pick(t, "on", "on", "on", "off"))
		r := &trial{world: w, settings: w.Settings, verdicts: map[change.User]change.Review{}, owed: map[string]change.User{}, pushed: w.now}
		r.busy = true
		r.poll(t)
		for range rapid.IntRange(0, 60).Draw(t, "moves") {
			if r.Live() && r.forge.State == change.Open {
				r.wait(time.Second)
				pick(t, r.push, r.review, r.comment, r.edit, r.answer, r.disturb, r.jump, r.crash, r.poll, r.poll)(t)
			}
		}
		r.conclude(t)
		merged += r.merges
	}
	rapid.Check(t, play)
	if merged == 0 {
		t.Error("no trial merged")
	}
}

func pick[T any](t *rapid.T, options ...T) T {
	return options[rapid.IntRange(0, len(options)-1).Draw(t, "choice")]
}

func (r *trial) push(t *rapid.T) {
	r.world.push()
	if pick(t, false, true) {
		r.check(change.Passed)
	}
	r.foreign = r.foreign || rapid.IntRange(0, 9).Draw(t, "pusher") == 7
	r.pushed = r.now
}

func (r *trial) review(t *rapid.T) {
	who := pick(t, reviewer, second, outsider, bot)
	review := r.world.review(who, pick(t, change.Approved, change.Approved, change.ChangesRequested, change.Dismissed))
	if pick(t, false, false, true) {
		review.Commit = ""
	}
	r.verdicts[who] = *review
	for id, by := range r.owed {
		if by == who && review.Verdict == change.Approved {
			delete(r.owed, id)
		}
	}
}

func (r *trial) comment(t *rapid.T) {
	who := pick(t, reviewer, second, author, outsider, bot)
	body := "words of " + who.Login
	if comments := r.OpenComments(); len(comments) > 0 && who != author && pick(t, false, true) {
		body = answerTo(comments[0].ID, body)
	}
	if id := r.world.comment(who, body).ID; who != outsider {
		r.owed[id] = who
	}
}

// edit rewrites a comment, which then wants an answer whatever it had before.
func (r *trial) edit(t *rapid.T) {
	if len(r.forge.Comments) == 0 || r.Sequence.Open {
		return
	}
	comment := &r.forge.Comments[rapid.IntRange(0, len(r.forge.Comments)-1).Draw(t, "point")]
	if comment.Author == author {
		return
	}
	comment.Body += " and more"
	if comment.Author != outsider {
		r.owed[comment.ID] = comment.Author
	}
	r.poll(t)
}

// pay notes that a comment, in whichever edition, has its answer.
func (r *trial) pay(comment string) {
	id, _, _ := strings.Cut(comment, "-edit-")
	delete(r.owed, id)
}

// answer may die before or after the forge has the answer.
func (r *trial) answer(t *rapid.T) {
	comments := r.OpenComments()
	if len(comments) == 0 || r.Sequence.Open {
		return
	}
	id := pick(t, comments...).ID
	r.do(prflow.Answer{Comment: id, Reply: "Fixed."})
	fate := pick(t, "done", "lost reply", "never sent")
	if body := r.attempt().Answer.Body(); fate != "never sent" {
		if slices.ContainsFunc(r.forge.Comments, func(p change.Comment) bool { return p.Body == body }) {
			t.Fatalf("%s is answered twice", id)
		}
		r.world.comment(author, body)
		r.pay(id)
	}
	if fate == "done" {
		r.finish(step.Finished{Outcome: step.Done})
	}
}

func (r *trial) disturb(t *rapid.T) {
	r.check(pick(t, change.Passed, change.Passed, change.Pending, change.Failed))
	r.forge.Mergeability = pick(t, change.Mergeable, change.Mergeable, change.Mergeable, change.Conflicting, change.Undecided)
	r.work.Unpublished = pick(t, false, false, false, true)
}

func (r *trial) jump(t *rapid.T) {
	r.wait(pick(t, 20*time.Second, 2*time.Minute, 29*time.Minute, 8*24*time.Hour))
}

func (r *trial) crash(t *rapid.T) {
	before := r.State
	r.restart()
	if diff := cmp.Diff(before, r.State, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("a restart changed the state:\n%s", diff)
	}
}

func (r *trial) poll(t *rapid.T) {
	for _, event := range r.observe() {
		if report, ok := event.(prflow.Reported); ok && strings.Contains(report.Text, "words of outsider") {
			t.Fatalf("an outsider reached the model: %s", report.Text)
		}
	}
	if r.merging() {
		r.merge(t)
	} else if again := r.observe(); len(again) > 0 {
		t.Fatalf("a poll that saw no change wrote %v", again)
	}
	r.busy = false
}

func (r *trial) merge(t *rapid.T) {
	if why := r.objection(); why != "" || r.attempt().Merge.Head != r.forge.Head {
		t.Fatalf("merging %s although %s", r.attempt().Merge.Head, why)
	}
	fate := pick(t, "done", "lost reply", "never sent")
	if fate != "never sent" {
		r.forge.State = change.Merged
		r.merges++
	}
	if fate == "done" {
		r.finish(step.Finished{Outcome: step.Done})
	}
}

func (r *trial) objection() string {
	approved := false
	for who, review := range r.verdicts {
		if review.Verdict == change.ChangesRequested {
			return who.Login + " wants changes"
		}
		approved = approved || review.Verdict == change.Approved && review.Commit == r.forge.Head && (who == reviewer || who == second)
	}
	checked := len(r.forge.Checks) > 0 && r.forge.Checks[0].State == change.Passed ||
		len(r.forge.Checks) == 0 && r.now.Sub(r.pushed) >= prflow.CheckGrace
	for why, holds := range map[string]bool{
		"it has merged":                  r.forge.State != change.Open,
		"auto-merge is off":              !r.settings.AutoMerge,
		"someone else pushed":            r.foreign,
		fmt.Sprint(r.owed, " are owed"):  len(r.owed) > 0,
		"the forge cannot merge it":      r.forge.Mergeability != change.Mergeable,
		"work is unpublished":            r.work.Unpublished,
		"checks have not passed":         r.settings.WaitForChecks && !checked,
		"nobody has had time to approve": !approved && r.now.Sub(r.pushed) < r.settings.Window(),
	} {
		if holds {
			return why
		}
	}
	return ""
}

// conclude removes all that blocks, and expects one merge or a hand-over.
func (r *trial) conclude(t *rapid.T) {
	if r.forge.State == change.Open {
		r.check(change.Passed)
		r.forge.Mergeability, r.work = change.Mergeable, prflow.Worked{}
		r.busy = true
		r.poll(t)
		for _, comment := range r.OpenComments() {
			r.world.answer(comment.ID)
			r.pay(comment.ID)
		}
		for _, who := range []change.User{reviewer, second, outsider, bot} {
			r.verdicts[who] = *r.world.review(who, change.Dismissed)
		}
		r.wait(r.settings.Window() + prflow.CheckGrace)
	}
	for range 7 {
		r.poll(t)
	}
	if r.merges > 1 || r.merges == 1 && r.Live() || r.merges == 0 && r.HandedOver == nil {
		t.Fatalf("%d merges, no hand-over, and the reasons %v", r.merges, r.reasons())
	}
	for _, reason := range r.Reasons(r.now) {
		if !slices.Contains([]string{"auto-merge-off", "foreign-push", "rounds", "wakes", "merge-failed"}, reason.Code) {
			t.Fatalf("still blocked: %s", reason)
		}
	}
}
