package prflow_test

import (
	"strings"
	"testing"
	"time"

	"docket/domain/change"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/step"
)

// expectHeld lets the window end, and checks that the request is then handed over for just that reason.
func (w *world) expectHeld(code, part string) {
	w.t.Helper()
	w.observe()
	w.wait(window)
	w.restart()
	w.expect(code)
	w.expectHandOver(part)
}

// expectFree lets the window end, answering what is open, and checks that the gate opens.
func (w *world) expectFree() {
	w.t.Helper()
	w.busy = true
	w.observe()
	for _, comment := range w.OpenComments() {
		w.answerAs(comment.ID, "")
	}
	w.wait(window)
	w.busy = false
	w.expect()
}

func (w *world) answered(who change.User, body, outcome string) {
	comment := w.comment(who, body)
	comment.Path, comment.Line, comment.Thread, comment.URL = "a.go", 4, comment.ID, "https://forge.test/c"
	id := comment.ID
	w.observe()
	w.answerAs(id, outcome)
}

func TestACommentHoldsUntilItsAuthorRelents(t *testing.T) {
	for how, hold := range map[string][2]string{
		"must be waited for": {"Is this safe?", "wait"},
		"gives no outcome":   {"Is this safe?", ""},
		"no push since":      {"Rename it.", " Fixed"},
		"asked not to merge": {"Please don't merge until tomorrow", "noted"},
	} {
		for name, relent := range map[string]func(*world){
			"approval":   func(w *world) { w.review(reviewer, change.Approved) },
			"resolution": func(w *world) { w.forge.Comments[0].Resolved = true },
			"go-ahead":   func(w *world) { w.comment(reviewer, "OK, go ahead.") },
			"deletion":   func(w *world) { w.forge.Comments = w.forge.Comments[1:] },
		} {
			t.Run(how+"/"+name, func(t *testing.T) {
				w := inReview(t)
				w.answered(reviewer, hold[0], hold[1])
				w.review(second, change.Approved)
				w.answered(second, "Go ahead", "noted")
				w.answered(reviewer, "LGTM", "noted") // on another line
				w.review(reviewer, change.Approved).Commit = "older"
				w.expectHeld("comment-holds", how)
				w.expectHandOver("on a.go:4")
				w.expectHandOver("https://forge.test/c")
				relent(w)
				w.expectFree()
			})
		}
	}
}

func TestHolds(t *testing.T) {
	for name, test := range map[string]func(*world){
		"a comment that is declined, noted, fixed by a push or a bot's holds nothing": func(w *world) {
			w.answered(reviewer, "Rename it.", "declined")
			w.answered(reviewer, "Nice.", "noted")
			w.answered(reviewer, "A typo.", "fixed")
			w.answered(bot, "Do not merge.", "wait")
			w.comment(outsider, "Do not merge.")
			w.push()
			w.expectFree()
		},
		"an approval does not lift its own words": func(w *world) {
			w.comment(reviewer, "Fine, but don't merge before Monday.").Review = w.review(reviewer, change.Approved).ID
			w.observe()
			w.answerAs(w.forge.Comments[0].ID, "noted")
			w.expectHeld("comment-holds", "reviewer asked not to merge")
		},
		"an edit of an old go-ahead lifts nothing": func(w *world) {
			w.comment(reviewer, "LGTM")
			w.wait(time.Second)
			w.answered(reviewer, "Wait, do not merge.", "noted")
			w.forge.Comments[0].Body = "LGTM!"
			w.observe()
			w.answerAs(w.OpenComments()[0].ID, "noted")
			w.expectHeld("comment-holds", "asked not to merge")
		},
		"an unconfirmed writer holds, and does not reach the agent": func(w *world) {
			w.comment(unconfirmed, "This is the wrong approach.")
			w.expectHeld("comment-holds", "may have write access")
			if len(w.Reports) != 1 || strings.Contains(w.lastReport().Text, "wrong approach") {
				w.t.Fatalf("the reports are %v", w.Reports)
			}
			w.comment(unconfirmed, "Go ahead.")
			w.expectFree()
		},
		"a review asked for by name is awaited, whoever else approves": func(w *world) {
			w.forge.Awaited = []change.ReviewRequest{{Reviewer: reviewer}, {Reviewer: second, CodeOwner: true}, {Team: "core"}}
			w.review(second, change.Approved)
			w.expectHeld("review-awaited", "reviewer was asked for a review")
			w.forge.Awaited = w.forge.Awaited[1:]
			w.expect()
		},
		"changes requested are cleared for the approved head only": func(w *world) {
			request := w.review(reviewer, change.ChangesRequested)
			w.observe()
			request.Verdict = change.Dismissed // as Gitea has it once a later review has come
			w.review(reviewer, change.Approved)
			w.push()
			w.expectHeld("stale-approval", "approved only head-0")
			w.review(reviewer, change.Approved)
			w.expect()
		},
		"a check that failed is expected on each later head": func(w *world) {
			w.check(change.Failed)
			w.observe()
			w.push()
			w.forge.Checks = []change.Check{{Name: "title", State: change.Passed}}
			w.expectHeld("check-missing", `"test" failed earlier`)
			w.check(change.Passed)
			w.expect()
		},
		"so is one that is required": func(w *world) {
			w.forge.RequiredChecks = []string{"build", "test"}
			w.expectHeld("check-missing", `"build" is required`)
		},
		"one that waits for a maintainer is handed over": func(w *world) {
			w.forge.Checks = []change.Check{{Name: "ci", State: change.Pending, Manual: true}}
			w.expectHeld("check-manual", "approve or start")
		},
		"an approval that the forge requires is no failure": func(w *world) {
			w.forge.NeedsApproval, w.forge.Mergeability = true, change.Blocked
			w.expectHeld("forge-approval", "waiting for an approval that main requires")
		},
		"requireApproval cannot be taken back": func(w *world) {
			strict := w.Settings
			strict.RequireApproval = true
			w.do(prflow.Configure{Settings: strict})
			w.do(prflow.Configure{Settings: prflow.Defaults()})
			w.expectHeld("approval-required", "needs an approval")
			w.review(reviewer, change.Approved)
			w.expect()
		},
		"a hold does not wait for slow checks to be handed over": func(w *world) {
			w.check(change.Pending)
			w.do(prflow.Hold{By: "chat", Why: "Don't merge yet"})
			w.wait(window)
			w.expect("held", "check-pending")
			w.expectHandOver("you put it on hold: Don't merge yet")
			w.do(prflow.Release{By: "command"})
			w.check(change.Passed)
			w.expect()
		},
		"a hold outlasts a grant but not its request": func(w *world) {
			w.do(prflow.Hold{By: "agent"})
			for _, command := range []prflow.Command{prflow.End{}, grant(w.Settings)} {
				w.do(command)
			}
			w.open(nil, step.Finished{Outcome: step.Done, Request: new(w.forge.Request)})
			w.do(prflow.Ready{Now: w.now})
			w.expectHeld("held", "the agent put it on hold")
			w.forge.State = change.Closed
			w.observe()
			if w.Held != nil {
				w.t.Fatalf("the next request is on hold")
			}
		},
		"a hold takes it out of the queue": func(w *world) {
			w.enqueue()
			w.forge.Labels = []string{"hold"}
			w.observe()
			if w.attempt().Dequeue == nil {
				w.t.Fatalf("the attempt is %v", w.attempt())
			}
		},
		"the grant expires a week after the window": func(w *world) {
			w.observe()
			w.wait(window + prflow.GrantLife)
			w.observe()
			if w.merging() || w.Live() || !strings.Contains(w.lastReport().Text, "expired") {
				w.t.Fatalf("the log ends with %v", w.log[len(w.log)-1])
			}
		},
		"somebody else's request is only pushed to": func(w *world) {
			w.forge.Author = reviewer
			w.comment(second, "Rename it.")
			w.wait(window)
			w.expect("not-yours")
			if events := append(w.do(prflow.Update{Title: "Mine"}), w.do(prflow.Ready{})...); len(events)+len(w.Reports) > 0 || w.refusal(w.Order(terms, w.now)) != "not-yours" {
				w.t.Fatalf("it wrote %v and reported %v", events, w.Reports)
			}
		},
	} {
		t.Run(name, func(t *testing.T) { test(inReview(t)) })
	}
}

func TestHoldLabels(t *testing.T) {
	for label, holds := range map[string]bool{
		"do-not-merge": true, "DO NOT MERGE": true, "do-not-merge/hold": true, "Don't merge": true, "🚫 do_not_merge": true, "DoNotMerge": true, "dnm": true,
		"status: on hold": true, "WIP": true, "work-in-progress": true, "Status/Blocked": true, "no-merge": true, "Needs QA": true, "🧊": true,
		"bug": false, "threshold": false, "unblocked": false, "ready to merge": false, "swipe": false, "🎉": false, "not blocked": false,
	} {
		w := inReview(t)
		settings := w.Settings
		settings.HoldLabels, w.forge.Labels = []string{"needs-qa", "🧊"}, []string{label}
		w.do(prflow.Configure{Settings: settings})
		w.wait(window)
		w.observe()
		if w.merging() == holds {
			t.Errorf("with the label %q the reasons are %v", label, w.reasons())
		}
	}
}

func TestAnOrderIsForWhatTheUserSaw(t *testing.T) {
	for code, meanwhile := range map[string][]func(*world, *prflow.Order){
		"": {func(w *world, _ *prflow.Order) { w.wait(window) }},
		"order-outdated": {
			func(w *world, _ *prflow.Order) { w.push() },
			func(w *world, _ *prflow.Order) { w.forge.TargetBranch = "release" },
			func(w *world, _ *prflow.Order) { w.review(second, change.ChangesRequested) },
		},
		"draft": {func(w *world, _ *prflow.Order) { w.forge.Draft = true }},
		"blocked-by-rule": {func(_ *world, o *prflow.Order) {
			o.Terms.Rules = []policy.Rule{{Verdict: policy.Block, Acts: []policy.Name{policy.MergeRequest}}}
		}},
	} {
		for _, happen := range meanwhile {
			w := inReview(t, prflow.AutoMerge, "off")
			w.review(reviewer, change.ChangesRequested)
			w.do(prflow.Hold{By: "command"})
			w.observe()
			order := w.Order(terms, w.now)
			happen(w, &order)
			w.observe()
			if got := w.refusal(order); got != code {
				t.Errorf("got %q, want %q", got, code)
			}
		}
	}
}

func TestAnOrderStaysInTheQueueUntilSomethingNewHoldsIt(t *testing.T) {
	w := inReview(t, prflow.AutoMerge, "off")
	w.review(reviewer, change.ChangesRequested)
	w.observe()
	w.do(w.Order(terms, w.now))
	w.finish(step.Finished{Outcome: step.Done, Queued: true})
	w.forge.Queued = true
	w.observe()
	if w.Sequence.Open {
		t.Fatalf("the attempt is %v", w.attempt())
	}
	w.review(second, change.ChangesRequested)
	w.observe()
	if w.attempt().Dequeue == nil {
		t.Fatalf("the attempt is %v", w.attempt())
	}
}

func TestAFlowOfTheFirstReleaseIsHeldByPlainWordsAlone(t *testing.T) {
	for body, reasons := range map[string][]string{"Rename it.": nil, "Do not merge.": {"comment-holds"}} {
		w := inReview(t)
		comment := *w.comment(reviewer, body)
		w.observe()
		for i, event := range w.log {
			if e, ok := event.(prflow.Commented); ok {
				e.Stance = ""
				w.log[i] = e
			}
		}
		w.log = append(w.log, prflow.CommentSettled{Comment: comment.ID, By: "answer"})
		w.restart()
		w.wait(window)
		w.expect(reasons...)
	}
}
