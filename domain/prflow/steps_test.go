package prflow_test

import (
	"testing"

	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
)

func TestAnAttemptThatTheFirstReleaseLeftOpenIsSettledByLooking(t *testing.T) {
	for kind, takeEffect := range map[step.Kind]func(*world){
		step.KindUpdate:  func(w *world) { w.forge.Title, w.forge.Description = "New", "Fixed.\n" },
		step.KindReady:   func(w *world) { w.forge.Draft = false },
		step.KindAnswer:  func(w *world) { w.comment(author, answerTo(w.forge.Comments[0].ID, "Fixed.")) },
		step.KindMerge:   func(w *world) { w.forge.State = change.Merged },
		step.KindDequeue: func(w *world) { w.forge.Queued = false },
	} {
		for _, want := range []step.Outcome{step.Done, step.Failed} {
			w := opened(t, true)
			comment := w.comment(reviewer, "Why?").ID
			w.forge.Queued = kind == step.KindDequeue
			w.observe()
			w.log = append(w.log, prflow.Attempted{Act: kind, Request: w.forge.Ref, Title: "New", Text: "Fixed.", Comment: comment})
			w.restart()
			if got := w.refusal(prflow.Observe{Snapshot: w.forge}); got != "attempt-open" {
				t.Errorf("with an open %s, a read gave %q", kind, got)
			}
			if want == step.Done {
				takeEffect(w)
			}
			w.observe()
			w.restart()
			if results := w.Sequence.Results; w.Sequence.Open || len(results) != 1 || results[0].Outcome != want {
				t.Errorf("%s was settled as %v, want %s", kind, results, want)
			}
			if merged := kind == step.KindMerge && want == step.Done; w.Live() == merged {
				t.Errorf("after a %s that is %s, live is %v", kind, want, w.Live())
			}
		}
	}
}

func TestOnlyTheGatePlansAMerge(t *testing.T) {
	w := inReview(t)
	merge := step.Merge{Subject: step.Subject{Request: w.forge.Ref}, Head: w.forge.Head}
	for _, s := range []step.Step{{Merge: &merge}, {}} {
		if got := w.refusal(prflow.Plan{Planned: prflow.Planned{Proposal: "plan", Steps: []step.Step{s}}, Terms: terms}); got != "not-granted" {
			t.Errorf("planning to %s gave %q", s, got)
		}
	}
}

func TestAReportIsKeptOnlyUntilItIsInTheOutbox(t *testing.T) {
	w := inReview(t)
	for range 3 {
		w.comment(reviewer, "Why?")
		w.observe()
	}
	w.do(prflow.Relay{Number: 2})
	w.restart()
	if len(w.Reports) != 1 || w.Reports[0].Number != 3 {
		t.Fatalf("after a restart, these await the outbox: %v", w.Reports)
	}
	w.do(prflow.Relay{Number: 3})
	if again := w.do(prflow.Relay{Number: 3}); len(again)+len(w.Reports) > 0 {
		t.Errorf("relaying again wrote %v and left %v", again, w.Reports)
	}
	w.comment(reviewer, "And why?")
	w.observe()
	if number := w.lastReport().Number; number != 4 {
		t.Errorf("the next report is number %d", number)
	}
}
