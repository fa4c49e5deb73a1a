package prflow_test

import (
	"strings"
	"testing"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
)

const window = 30 * time.Minute

func (w *world) expectHandOver(part string) {
	w.t.Helper()
	if report := w.lastReport(); w.HandedOver == nil || report.Wake || !strings.Contains(report.Text, part) {
		w.t.Fatalf("handed over: %v; the last report is %+v, want %q", w.HandedOver, report.Text, part)
	}
}

func (w *world) enqueue() {
	w.wait(window)
	w.expect()
	w.finish(step.Finished{Outcome: step.Done, Queued: true})
	w.forge.Queued = true
	w.expect("queued")
}

func TestGate(t *testing.T) {
	for name, test := range map[string]func(*world){
		"the window's end opens it": func(w *world) {
			w.wait(window - time.Second)
			w.expect("window")
			w.wait(time.Second)
			w.expect()
		},
		"an approval opens it early, and the attempt names the head": func(w *world) {
			w.review(reviewer, change.Approved)
			w.expect("check-grace")
			w.wait(prflow.CheckGrace)
			w.expect()
			if a := w.attempt().Merge; a.Head != w.forge.Head || a.Method != change.MethodSquash || a.Why != "approved by reviewer" {
				w.t.Fatalf("the attempt is %+v", *a)
			}
		},
		"an approval is for one head, and needs write access": func(w *world) {
			w.review(reviewer, change.Approved)
			w.push()
			w.check(change.Passed)
			w.review(second, change.Approved).Commit = ""
			w.review(outsider, change.Approved)
			w.review(bot, change.Approved)
			w.expect("window", "check-grace")
		},
		"a request for changes outlasts comments, pushes, other approvals and the window": func(w *world) {
			w.review(reviewer, change.ChangesRequested)
			w.review(second, change.Approved)
			id := w.comment(reviewer, "Looks better.").ID
			w.expect("changes-requested", "unanswered", "window", "check-grace")
			w.answer(id)
			w.push()
			w.observe()
			w.wait(window)
			w.expect("changes-requested")
			w.expectHandOver("reviewer requested changes")
			w.review(reviewer, change.Approved)
			w.expect()
		},
		"a dismissal clears a request for changes": func(w *world) {
			review := w.review(reviewer, change.ChangesRequested)
			w.observe()
			w.wait(window)
			review.Verdict = change.Dismissed
			w.expect()
		},
		"a conflict is the agent's to fix, and it is told once": func(w *world) {
			w.forge.Mergeability = change.Conflicting
			w.observe()
			w.wait(window)
			w.expect("conflict")
			w.expect("conflict")
			if len(w.Reports) != 1 || !w.lastReport().Wake || strings.Contains(w.lastReport().Text, "Quoted") {
				w.t.Fatalf("the reports are %v", w.Reports)
			}
			w.wait(prflow.Patience)
			w.observe()
			w.expectHandOver("conflicts with main")
		},
		"a quick check does not end CI's minute": func(w *world) {
			w.observe()
			w.push()
			w.forge.Checks = []change.Check{{Name: "quick", State: change.Passed}}
			w.review(reviewer, change.Approved)
			w.expect("check-grace")
			w.wait(prflow.CheckGrace)
			w.expect()
		},
		"of two checks with one name, the worse counts": func(w *world) {
			w.check(change.Failed)
			w.forge.Checks = append(w.forge.Checks, change.Check{Name: "test", State: change.Passed})
			w.expect("window", "check-failed", "check-grace")
		},
		"someone else's push ends merging": func(w *world) {
			w.push()
			w.foreign = true
			w.observe()
			w.expectHandOver("someone else pushed")
			w.push()
			w.foreign = false
			w.observe()
			w.wait(window)
			w.expect("foreign-push")
		},
		"another target is beyond the grant": func(w *world) {
			w.forge.TargetBranch = "release"
			w.wait(window)
			w.expect("retargeted")
		},
		"a draft again drops the window": func(w *world) {
			w.observe()
			w.forge.Draft = true
			w.wait(window)
			w.expect("draft")
			w.forge.Draft = false
			w.expect("window", "check-grace")
		},
		"what a draft's checks said is not enough once it is ready": func(w *world) {
			w.observe()
			w.forge.Draft = true
			w.observe()
			w.forge.Draft = false
			w.review(reviewer, change.Approved)
			w.expect("check-grace")
			w.check(change.Pending)
			w.wait(prflow.CheckGrace)
			w.expect("check-pending")
			w.check(change.Passed)
			w.expect()
		},
		"a forge that is working the merge out anew calls nobody": func(w *world) {
			w.observe()
			w.wait(24 * time.Hour)
			for state, reason := range map[change.Mergeability]string{change.Undecided: "undecided", change.Conflicting: "conflict"} {
				w.forge.Mergeability = state
				w.expect(reason)
				if len(w.Reports) > 0 {
					w.t.Fatalf("the reports are %v", w.Reports)
				}
			}
			w.forge.Mergeability = change.Mergeable
			w.expect()
		},
		"it waits for a busy agent": func(w *world) {
			w.wait(window)
			w.busy = true
			if len(w.observe()) == 0 || w.merging() {
				w.t.Fatalf("the log ends with %v", w.log[len(w.log)-1])
			}
		},
		"a queue is joined once": func(w *world) {
			w.enqueue()
			w.forge.Queued = false
			w.expect("dequeued")
			w.expectHandOver("left the merge queue")
		},
		"a queue is left for a request for changes, and joined again": func(w *world) {
			w.enqueue()
			w.review(reviewer, change.ChangesRequested)
			w.busy = true
			w.observe()
			w.forge.Queued, w.busy = false, false // The reply is lost.
			w.expect("changes-requested", "window")
			if w.Sequence.Steps[0].Dequeue == nil || !w.Sequence.Complete() {
				w.t.Fatalf("the last plan is %v", w.Sequence)
			}
			w.review(reviewer, change.Approved)
			w.expect()
		},
		"a queue that cannot be left is the user's to stop": func(w *world) {
			w.enqueue()
			w.comment(reviewer, "Wait!")
			w.observe()
			w.finish(step.Finished{Outcome: step.Failed, Refused: true})
			w.observe()
			w.expectHandOver("stop it on the forge")
		},
		"a queue that somebody else has joined is left alone": func(w *world) {
			w.forge.Queued = true
			w.comment(reviewer, "Wait!")
			w.observe()
			if w.Sequence.Open {
				w.t.Fatalf("the attempt is %v", w.attempt())
			}
		},
		"a refusal is tried again only after a review, a check or a setting": func(w *world) {
			w.wait(window)
			w.expect()
			rebase := w.Settings
			rebase.MergeMethod = change.MethodRebase
			for _, repair := range []func(){
				func() { w.review(reviewer, change.Approved) },
				func() { w.forge.Checks = append(w.forge.Checks, change.Check{Name: "late", State: change.Passed}) },
				func() { w.do(prflow.Configure{Settings: rebase}) },
			} {
				w.finish(step.Finished{Outcome: step.Failed, Refused: true, Detail: "a rule forbids it"})
				w.expect("merge-failed")
				w.expectHandOver("a rule forbids it")
				repair()
				w.expect()
			}
		},
		"five fixes are the limit": func(w *world) {
			for range prflow.MaxRounds {
				id := w.comment(reviewer, "Once more.").ID
				w.observe()
				w.answer(id)
				for range 2 { // Only the first is a fix.
					w.push()
					w.observe()
				}
			}
			w.expectHandOver("5 rounds")
			w.comment(reviewer, "And again.")
			w.observe()
			if w.lastReport().Wake || w.Rounds != prflow.MaxRounds {
				w.t.Fatalf("after %d rounds the last report is %v", w.Rounds, w.lastReport())
			}
		},
		"a bot that answers every answer is stopped": func(w *world) {
			for i := 0; w.HandedOver == nil && i < 100; i++ {
				id := w.comment(bot, "Thank you!").ID
				w.observe()
				w.answer(id)
			}
			w.expectHandOver("called back")
		},
	} {
		t.Run(name, func(t *testing.T) { test(inReview(t)) })
	}
}

func TestReviewMinutes(t *testing.T) {
	w := inReview(t, prflow.ReviewMinutes, "10080")
	w.wait(6 * 24 * time.Hour)
	w.push()
	w.check(change.Passed)
	w.observe()
	w.wait(7*24*time.Hour - time.Second)
	w.restart()
	w.expect("window")
	w.wait(time.Second)
	w.expect()

	inReview(t, prflow.ReviewMinutes, "0", prflow.WaitForChecks, "off").expect()

	w = inReview(t, prflow.ReviewMinutes, "0", prflow.WaitForChecks, "off", prflow.AutoMerge, "off")
	w.expect("auto-merge-off")
	w.expectHandOver("ready for you to merge")
}

func TestMergeMethodIsSentUnlessAutoMergeIsOff(t *testing.T) {
	w := inReview(t, prflow.ReviewMinutes, "0", prflow.WaitForChecks, "off", prflow.MergeMethod, " Rebase")
	w.expect()
	if w.attempt().Merge.Method != change.MethodRebase {
		t.Errorf("the method is %s", w.attempt().Merge.Method)
	}
	inReview(t, prflow.ReviewMinutes, "0", prflow.WaitForChecks, "off", prflow.MergeMethod, "rebase", prflow.AutoMerge, "off").expect("auto-merge-off")
}

func TestWaitForChecks(t *testing.T) {
	for state, reason := range map[change.CheckState]string{change.Pending: "check-pending", change.Failed: "check-failed", "": "check-grace"} {
		on, off := inReview(t, prflow.ReviewMinutes, "0"), inReview(t, prflow.ReviewMinutes, "0", prflow.WaitForChecks, "off")
		on.forge.Checks = nil
		if state != "" {
			on.check(state)
			on.wait(prflow.CheckGrace)
		}
		off.forge = on.forge
		on.expect(reason)
		off.expect()
		if on.Wakes != len(on.Head.Failed) || off.Wakes != 0 {
			t.Errorf("a check that is %q woke the agent %d times, and %d times with the setting off", state, on.Wakes, off.Wakes)
		}
	}
}

func TestAutoMergeOffHandsOverWhereItWouldMerge(t *testing.T) {
	w := inReview(t, prflow.AutoMerge, "off", prflow.WaitForChecks, "off")
	w.expect("auto-merge-off", "window")
	if w.HandedOver != nil {
		t.Fatal("handed over inside the window")
	}
	w.wait(window)
	w.observe()
	w.expectHandOver("ready for you to merge")

	id := w.comment(reviewer, "One more thing.").ID
	w.observe()
	if w.HandedOver != nil || !w.lastReport().Wake {
		t.Fatal("a late comment did not go to the agent")
	}
	w.answer(id)
	w.review(reviewer, change.Approved)
	w.do(prflow.Configure{Settings: prflow.Defaults()})
	w.expect("auto-merge-off")
	w.expectHandOver("ready for you to merge")
}

func TestBadValuesAreRefused(t *testing.T) {
	for name, values := range map[string][]string{
		prflow.ReviewMinutes: {"", "-1", "10080.5", "NaN", "1h", "1,5"},
		prflow.MergeMethod:   {"", "fast-forward"},
		prflow.WaitForChecks: {"", "maybe"},
		prflow.AutoMerge:     {"null", "of"},
	} {
		for _, value := range values {
			if err := new(prflow.Settings).Set(name, value); domain.RefusalCode(err) != "bad-setting" || !strings.Contains(err.Error(), name) {
				t.Errorf("%s %q gave %v", name, value, err)
			}
		}
	}
}
