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

	"docket/domain"
	"docket/domain/change"
	"docket/domain/policy"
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
	// holding has each comment that holds the merge: "fixed" if a push ends that, and otherwise "always".
	holding map[string]string
	// headAt is the head at the time of each comment.
	headAt map[string]string
	// objected holds those who have requested changes, unless that was dismissed.
	objected map[change.User]bool
	// failed says that the flow has seen the check fail.
	failed, held bool
	merges       int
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
			prflow.AutoMerge, pick(t, "on", "on", "on", "off"),
			prflow.RequireApproval, pick(t, "off", "off", "off", "on"))
		r := &trial{world: w, settings: w.Settings, verdicts: map[change.User]change.Review{}, owed: map[string]change.User{}, pushed: w.now,
			holding: map[string]string{}, headAt: map[string]string{}, objected: map[change.User]bool{}}
		r.busy = true
		r.poll(t)
		for range rapid.IntRange(0, 60).Draw(t, "moves") {
			if r.Live() && r.forge.State == change.Open {
				r.wait(time.Second)
				pick(t, r.push, r.update, r.review, r.comment, r.edit, r.answer, r.disturb, r.restrain, r.jump, r.crash, r.poll, r.poll)(t)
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

func (r *trial) update(t *rapid.T) {
	r.world.update()
	if pick(t, false, true) {
		r.check(change.Passed)
	}
}

func (r *trial) review(t *rapid.T) {
	who := pick(t, reviewer, second, outsider, bot, unconfirmed)
	review := r.world.review(who, pick(t, change.Approved, change.Approved, change.ChangesRequested, change.Dismissed))
	if pick(t, false, false, true) {
		review.Commit = ""
	}
	review.Commit = pick(t, review.Commit, review.Commit, review.Commit, "head-0")
	r.verdicts[who] = *review
	if review.Verdict != change.Approved {
		r.objected[who] = review.Verdict == change.ChangesRequested
	} else if review.Commit == "" || r.is(review.Commit) {
		r.lift(who)
	}
	for id, by := range r.owed {
		if by == who && review.Verdict == change.Approved {
			delete(r.owed, id)
		}
	}
}

func (r *trial) comment(t *rapid.T) {
	who := pick(t, reviewer, second, author, outsider, bot, unconfirmed)
	says := pick(t, "", "", "", notYet, goAhead)
	body := says + "words of " + who.Login
	if comments := r.OpenComments(); len(comments) > 0 && who != author && pick(t, false, true) {
		body = answerTo(comments[0].ID, body)
	}
	if says == goAhead {
		r.lift(who)
	}
	r.wrote(*r.world.comment(who, body))
}

const notYet, goAhead = "Do not merge yet. ", "Go ahead. "

// wrote notes what a new or edited comment is owed, and whether it holds.
func (r *trial) wrote(p change.Comment) {
	delete(r.holding, p.ID)
	r.headAt[p.ID] = r.forge.Head
	if p.Author != outsider && p.Author != unconfirmed {
		r.owed[p.ID] = p.Author
	}
	if p.Author != outsider && p.Author != bot && (strings.HasPrefix(p.Body, notYet) || p.Author == unconfirmed && !strings.HasPrefix(p.Body, goAhead)) {
		r.holding[p.ID] = "always"
	}
}

// lift ends the holds of what someone has written so far, answered or not.
func (r *trial) lift(who change.User) {
	for _, p := range r.forge.Comments {
		if p.Author == who {
			r.holding[p.ID] = "lifted"
		}
	}
}

// restrain sets or removes one of the holds that are not comments.
func (r *trial) restrain(t *rapid.T) {
	on := pick(t, true, false, false)
	pick(t,
		func() { r.forge.Labels = some(on, "Do Not Merge") },
		func() { r.forge.Awaited = some(on, change.ReviewRequest{Reviewer: second}) },
		func() { r.forge.RequiredChecks = some(on, "test") },
		func() { r.work.Unclear = some(on, domain.Path("generated.go")) },
		func() { r.work.KeptOut = some(on, domain.Path("key")) },
		func() { r.work.UsersCommits = len(some(on, "commit")) },
		func() {
			r.rules = some(on, policy.Rule{Verdict: policy.Ask, Acts: []policy.Name{pick(t, policy.MergeRequest, policy.MergeUnapproved)}, Source: ".docket.toml"})
		},
		func() { r.forge.NeedsApproval = on },
		func() { r.work.Beneath = some(on, prflow.Beneath{Request: repo.Ref(6)}) },
		func() { r.work.Landed = map[bool]*prflow.Landed{true: {Request: repo.Ref(5)}}[on] },
		func() {
			r.held = on
			r.do(map[bool]prflow.Command{true: prflow.Hold{By: "chat"}, false: prflow.Release{By: "command"}}[on])
		},
	)()
}

func some[T any](on bool, item T) []T { return map[bool][]T{true: {item}}[on] }

// edit rewrites a comment, which then wants an answer whatever it had before.
func (r *trial) edit(t *rapid.T) {
	r.poll(t) // Forges do not date an edit, so only one of a comment that was read is known as one.
	if len(r.forge.Comments) == 0 || r.Sequence.Open || r.forge.State != change.Open {
		return
	}
	comment := &r.forge.Comments[rapid.IntRange(0, len(r.forge.Comments)-1).Draw(t, "point")]
	if comment.Author == author {
		return
	}
	comment.Body += " and more"
	r.wrote(*comment)
	if strings.HasPrefix(comment.Body, goAhead) {
		r.holding[comment.ID] = "lifted"
	}
	r.poll(t)
}

// pay notes that a comment, in whichever edition, has its answer.
func (r *trial) pay(comment string) {
	id, _, _ := strings.Cut(comment, "-edit-")
	delete(r.owed, id)
}

// conceded notes the hold that an answer's outcome sets.
func (r *trial) conceded(edition, outcome string) {
	id, _, _ := strings.Cut(edition, "-edit-")
	p := r.forge.Comments[slices.IndexFunc(r.forge.Comments, func(p change.Comment) bool { return p.ID == id })]
	if p.Author != bot && r.holding[id] == "" && !strings.HasPrefix(p.Body, goAhead) {
		r.holding[id] = map[string]string{"fixed": "fixed", "wait": "always", "": "always"}[outcome]
	}
}

// answer may die before or after the forge has the answer.
func (r *trial) answer(t *rapid.T) {
	comments := r.OpenComments()
	if len(comments) == 0 || r.Sequence.Open {
		return
	}
	id := pick(t, comments...).ID
	outcome := pick(t, "fixed", "declined", "noted", "noted", "wait", "")
	r.do(prflow.Answer{Comment: id, Reply: "Fixed.", Outcome: outcome})
	fate := pick(t, "done", "lost reply", "never sent")
	if body := r.attempt().Answer.Body(); fate != "never sent" {
		if slices.ContainsFunc(r.forge.Comments, func(p change.Comment) bool { return p.Body == body }) {
			t.Fatalf("%s is answered twice", id)
		}
		r.world.comment(author, body)
		r.pay(id)
		r.conceded(id, outcome)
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
		if report, ok := event.(prflow.Reported); ok && (strings.Contains(report.Text, "words of outsider") || strings.Contains(report.Text, "words of maybe")) {
			t.Fatalf("an outsider reached the model: %s", report.Text)
		}
	}
	r.failed = r.failed || len(r.forge.Checks) > 0 && r.forge.Checks[0].State == change.Failed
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
		if r.objected[who] && !r.is(review.Commit) {
			return who.Login + " has not seen this head"
		}
		approved = approved || review.Verdict == change.Approved && r.is(review.Commit) && (who == reviewer || who == second)
	}
	for id, hold := range r.holding {
		if hold == "always" || hold == "fixed" && r.is(r.headAt[id]) {
			return id + " holds it"
		}
	}
	checked := r.now.Sub(r.pushed) >= prflow.CheckGrace && (len(r.forge.Checks) > 0 && r.forge.Checks[0].State == change.Passed ||
		len(r.forge.Checks) == 0 && !r.failed && len(r.forge.RequiredChecks) == 0)
	for why, holds := range map[string]bool{
		"it has merged":                  r.forge.State != change.Open,
		"auto-merge is off":              !r.settings.AutoMerge,
		"files are left out":             len(r.work.Unclear)+len(r.work.KeptOut) > 0,
		"the user has commits":           r.work.UsersCommits > 0,
		"the repository forbids it":      len(r.rules) > 0 && (r.rules[0].Acts[0] == policy.MergeRequest || !approved),
		"it is on hold":                  r.held,
		"it has a label":                 len(r.forge.Labels) > 0,
		"a review is awaited":            len(r.forge.Awaited) > 0,
		"the forge wants an approval":    r.forge.NeedsApproval,
		"nobody has approved":            r.settings.RequireApproval && !approved,
		"it is stacked":                  len(r.work.Beneath) > 0 || r.work.Landed != nil,
		"the grant has expired":          r.now.Sub(r.Window.End) >= prflow.GrantLife,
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
	if r.forge.State == change.Open && r.Live() {
		r.forge.Labels, r.forge.Awaited, r.forge.NeedsApproval, r.held = nil, nil, false, false
		r.do(prflow.Release{By: "command"})
		r.check(change.Passed)
		r.forge.Mergeability, r.work, r.rules = change.Mergeable, prflow.Worked{}, nil
		r.busy = true
		r.poll(t)
		r.forge.Comments, r.owed, r.holding, r.objected = nil, nil, nil, nil
		for _, who := range []change.User{reviewer, second, outsider, bot, unconfirmed} {
			r.verdicts[who] = *r.world.review(who, change.Dismissed)
		}
		r.wait(r.settings.Window() + prflow.CheckGrace)
	}
	for range 7 {
		r.poll(t)
	}
	if r.merges > 1 || r.merges == 1 && r.Live() || r.merges == 0 && r.HandedOver == nil && !r.Expired(r.now) {
		t.Fatalf("%d merges, no hand-over, and the reasons %v", r.merges, r.reasons())
	}
	for _, reason := range r.Reasons(r.now) {
		if !slices.Contains([]string{"auto-merge-off", "approval-required", "foreign-push", "rounds", "wakes", "merge-failed"}, reason.Code) {
			t.Fatalf("still blocked: %s", reason)
		}
	}
}
