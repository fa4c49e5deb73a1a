package prflow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/domain/change"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/step"
)

func (w *world) want(what string, got, want any) {
	w.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// behind makes the target move, with no conflict.
func (w *world) behind() {
	w.forge.Mergeability = change.Behind
	own := step.Copy{Remote: "origin", URLs: w.Grant.URLs, Branch: "topic", Head: w.forge.Head}
	w.trial = &prflow.Trial{Remote: "upstream", Step: &step.CatchUp{Copy: own, Target: "main", Commit: "merge"}}
}

// catchesUp checks that Docket merges the target in, and lets that succeed.
func (w *world) catchesUp() {
	w.t.Helper()
	w.observe()
	w.want("catching up", w.attempt().CatchUp != nil, true)
	w.finish(step.Finished{Outcome: step.Done})
	w.want("events while the forge lags", len(w.observe()), 0)
	w.update()
	w.forge.Mergeability = change.Mergeable
}

func TestABusyTargetStarvesNothing(t *testing.T) {
	w := inReview(t)
	w.observe()
	end := w.Window.End
	for w.now.Before(end) {
		w.wait(20 * time.Second)
		w.behind()
		w.catchesUp()
		w.observe()
		w.want("merging before the check has reported", w.merging(), false)
		w.check(change.Passed)
	}
	w.expect()
	w.want("the window, the rounds and the wakes", []any{w.Window.End, w.Rounds, w.Wakes}, []any{end, 0, 0})
}

func TestACleanMergeKeepsApprovalsButFixesNothing(t *testing.T) {
	w := inReview(t, prflow.WaitForChecks, "off")
	id := w.comment(second, "A typo.").ID
	w.review(reviewer, change.Approved)
	w.observe()
	w.update()
	w.observe()
	w.answerAs(id, "fixed")
	w.expect("comment-holds", "window")
	w.comment(second, "LGTM")
	w.observe()
	w.answer(w.OpenComments()[0].ID)
	w.expect()

	w = inReview(t, prflow.WaitForChecks, "off")
	w.review(reviewer, change.Approved)
	w.push()
	w.update()
	w.expect("window")
}

func TestARequestThatWaitsForSomebodyIsNotUpdatedInVain(t *testing.T) {
	w := inReview(t)
	w.forge.Labels = []string{"hold"}
	w.observe()
	w.wait(time.Hour)
	w.behind()
	w.expect("label", "behind")
	w.want("an attempt, and wakes", []any{w.Sequence.Open, w.Wakes}, []any{false, 0})
	w.forge.Labels = nil
	w.catchesUp()
}

func TestAnotherTargetsChecksGetTheirMinute(t *testing.T) {
	w := inReview(t, prflow.ReviewMinutes, "0")
	w.forge.Checks, w.forge.TargetBranch = nil, "lower"
	w.observe()
	w.wait(time.Hour)
	w.forge.TargetBranch = "main"
	w.behind()
	w.catchesUp()
	w.expect("check-grace")
}

func TestTheAgentMergesTheTargetIfDocketCannot(t *testing.T) {
	for name, obstruct := range map[string]func(*world){
		"a conflict": func(w *world) { w.trial = &prflow.Trial{Remote: "upstream", Problem: "they conflict in a.go"} },
		"a rule":     func(w *world) { w.rules = []policy.Rule{{Verdict: policy.Block, Acts: []policy.Name{policy.Commit}}} },
		"a push that keeps failing": func(w *world) {
			for range 3 {
				w.observe()
				w.finish(step.Finished{Outcome: step.Failed})
			}
		},
	} {
		w := inReview(t)
		w.behind()
		obstruct(w)
		w.observe()
		report := w.lastReport()
		w.want(name, []any{report.Wake, strings.Contains(report.Text, "git fetch upstream and git merge upstream/main"), w.Sequence.Open}, []any{true, true, false})
	}
}

func TestAJobRunsAgainOnceForEachHead(t *testing.T) {
	w := inReview(t)
	rerun := func() prflow.Rerun { return prflow.Rerun{Check: " TEST", Read: w.forge} }
	w.forge.Checks = []change.Check{{Name: "test", State: change.Failed, Job: "1", Run: "9"}, {Name: "slow", State: change.Pending, Job: "2", Run: "9"}}
	w.observe()
	w.do(rerun())
	w.observe()
	w.want("started while its run goes on", w.Sequence.Open, false)
	w.forge.Checks[1].State = change.Failed
	w.restart()
	w.observe()
	w.want("what runs again", w.attempt().Rerun.Names(), "[test slow]")
	w.finish(step.Finished{Outcome: step.Done})
	w.expect("window", "check-pending", "check-pending", "check-grace")

	wakes := w.Wakes
	w.forge.Checks[0].Job = "3"
	w.observe()
	w.want("the second failure", []any{w.Wakes - wakes, w.Sequence.Open, w.refusal(rerun())}, []any{1, false, "rerun-spent"})
	w.push()
	w.check(change.Failed)
	w.observe()
	w.want("a check from outside", w.refusal(rerun()), "not-rerunnable")
	w.forge.Checks[0].Run = "10"
	w.want("on the next head", w.refusal(rerun()), "")
}

func TestReviewersAreAskedOnceAndHoldNothing(t *testing.T) {
	w := opened(t, true, prflow.WaitForChecks, "off")
	settings := w.Settings
	settings.Reviewers = []string{"@Reviewer", "author", "acme/backend", "second-reviewer"}
	w.do(prflow.Configure{Settings: settings})
	w.forge.Awaited = []change.ReviewRequest{{Reviewer: second, By: author}}
	w.observe()
	w.want("asked for a draft", w.asked, "[]")
	w.forge.Draft = false
	w.observe()
	w.forge.Awaited = append(w.forge.Awaited, change.ReviewRequest{Reviewer: reviewer, By: author})
	w.expect("review-awaited", "window")
	w.want("asked, and awaited", []any{w.asked, w.Seen.Awaited}, "[[Reviewer acme/backend] [second-reviewer]]")

	w.forge.Awaited, w.asked = nil, nil
	w.review(reviewer, change.ChangesRequested)
	id := w.comment(reviewer, "A typo.").ID
	w.observe()
	w.push()
	w.observe()
	w.want("asked before the answer", slices.Contains(w.asked, "reviewer"), false)
	w.asked = nil
	w.answerAs(id, "fixed")
	w.observe()
	w.push()
	w.expect("changes-requested", "window")
	w.want("asked again", w.asked, "[reviewer]")
}

func (w *world) resolveAs(who change.User) {
	for i := range w.forge.Comments {
		w.forge.Comments[i].Resolved, w.forge.Comments[i].ResolvedBy = true, who
	}
}

func TestOnlyItsAuthorOrTheUserLiftsAHoldByResolving(t *testing.T) {
	for who, lifts := range map[change.User]bool{reviewer: true, author: true, {}: true, second: false, bot: false} {
		for _, answered := range []bool{false, true} {
			w := inReview(t, prflow.WaitForChecks, "off")
			comment := w.comment(reviewer, "Please don't merge yet.")
			comment.Thread = "thread"
			w.observe()
			if answered {
				w.answer(comment.ID)
			}
			w.resolveAs(who)
			w.observe()
			w.want("the reasons after "+who.Login, w.reasons(), map[bool]string{true: "[window]", false: "[comment-holds window]"}[lifts])
			w.want("events of the next poll", len(w.observe()), 0)
		}
	}
}

func TestDocketResolvesOnlyWhatIsFixedAndDemanded(t *testing.T) {
	for _, c := range []struct {
		body, outcome    string
		demanded, pushed bool
		resolves         bool
	}{
		{"A typo.", "fixed", true, true, true}, {"A typo.", "fixed", false, true, false}, {"A typo.", "fixed", true, false, false},
		{"A typo.", "declined", true, true, false}, {"Don't merge yet.", "fixed", true, true, false},
	} {
		w := inReview(t, prflow.WaitForChecks, "off")
		w.forge.MustResolve = c.demanded
		comment := w.comment(reviewer, c.body)
		comment.Thread = "thread"
		w.observe()
		if c.pushed {
			w.push()
		}
		w.answerAs(comment.ID, c.outcome)
		w.observe()
		w.want(fmt.Sprint(c), w.attempt().Resolve != nil, c.resolves)
		if !c.resolves {
			continue
		}
		w.finish(step.Finished{Outcome: step.Done})
		w.resolveAs(author)
		w.expect("window")

		// A reply that crossed Docket's resolution still holds.
		reply := w.comment(reviewer, "Don't merge yet.")
		reply.Thread = "thread"
		w.observe()
		w.answer(reply.ID)
		w.resolveAs(author)
		w.expect("comment-holds", "window")
		w.forge.Comments[0].Resolved = false
		w.expect("comment-holds", "unanswered", "window")
	}
}

func TestSubjectOf(t *testing.T) {
	for prompt, want := range map[string]string{
		"please add rate limiting to the login form. Use a token bucket.":                       "Add rate limiting to the login form",
		"Hey, can you fix the crash in login.js when the password is empty?":                    "Fix the crash in login.js when the password is empty",
		"parseDate should accept ISO weeks\r\n\r\nDetails follow":                               "parseDate should accept ISO weeks",
		"Rename the session cookie to sid, because the old name clashes with that of the proxy": "Rename the session cookie to sid",
		"OK. ": "", "go on": "", "make the change": "", "yes, do it that way": "", "Explain the login flow to me": "", "why does the build fail?": "",
		"/skill:fix the login form": "", "fix the bug at https://tracker.internal/7": "", "copy the keys from ~/secrets here": "",
		"fix the typo but don't merge yet": "", "fix the \x1b[2J login form": "", "修复登录页面的崩溃问题。谢谢": "修复登录页面的崩溃问题",
	} {
		if got := prflow.SubjectOf(prompt); got != want {
			t.Errorf("%q gave %q, want %q", prompt, got, want)
		}
	}
}
