package prflow_test

import (
	"cmp"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
)

// stacked returns a flow that is approved and stands on requests 6 and, beneath that, 5.
func stacked(t tester, settings prflow.Settings) (*world, map[int]change.Request) {
	w, begin := newWorld(t, false), grant(settings)
	begin.Target, begin.Into = "middle", "main"
	begin.Below = []prflow.Lower{{Request: repo.Ref(6), Branch: "middle"}, {Request: repo.Ref(5), Branch: "lowest"}}
	begin.Settings.WaitForChecks, w.forge.TargetBranch = false, "middle"
	w.do(begin)
	w.open(nil, step.Finished{Outcome: step.Done, Request: new(w.forge.Request)})
	w.observe()
	w.review(reviewer, change.Approved)
	return w, map[int]change.Request{
		5: {State: change.Open, TargetBranch: "main", Head: "lowest-head"},
		6: {State: change.Open, TargetBranch: "lowest", Head: "middle-head"},
	}
}

// restack does what a poll does before it reads the request, with a forge that obeys or refuses.
func (w *world) restack(below map[int]change.Request, absent, obeys bool) {
	below[7] = w.forge.Request
	w.do(prflow.Restack{Requests: below, Absent: absent})
	if retarget := w.attempt().Retarget; retarget != nil && obeys {
		w.forge.TargetBranch = retarget.Target
		w.finish(step.Finished{Outcome: step.Done})
	} else if retarget != nil {
		w.finish(step.Finished{Outcome: step.Failed, Refused: true})
	}
	w.work.Lower = ""
	if len(w.Grant.Below) > 0 {
		w.work.Lower = w.Grant.Lower(below[w.Grant.Below[0].Request.Number])
	}
}

func merged(into string) change.Request {
	return change.Request{State: change.Merged, TargetBranch: into, Head: "head-into-" + into}
}

func TestAFlowFollowsWhatItStandsOnOnlyWhereItsGrantLeads(t *testing.T) {
	for name, c := range map[string]struct {
		lowest, middle change.Request
		refuses        bool
		target         string
		reasons        []string
	}{
		"the lowest merges":           {lowest: merged("main"), target: "middle", reasons: []string{"lower-open"}},
		"both merge":                  {lowest: merged("main"), middle: merged("main"), target: "main"},
		"the middle merges early":     {middle: merged("lowest"), target: "lowest", reasons: []string{"lower-open"}},
		"and then the lowest":         {lowest: merged("main"), middle: merged("lowest"), target: "main"},
		"the middle goes elsewhere":   {middle: merged("release"), target: "middle", reasons: []string{"lower-elsewhere"}},
		"the middle is closed":        {middle: change.Request{State: change.Closed}, target: "middle", reasons: []string{"lower-closed"}},
		"the forge will not retarget": {middle: merged("main"), refuses: true, target: "middle", reasons: []string{"retarget"}},
	} {
		t.Run(name, func(t *testing.T) {
			w, below := stacked(t, prflow.Defaults())
			w.do(prflow.Ready{Now: w.now})
			below[5], below[6] = cmp.Or(c.lowest, below[5]), cmp.Or(c.middle, below[6])
			w.restack(below, false, !c.refuses)
			w.restart()
			w.expect(c.reasons...)
			if w.forge.TargetBranch != c.target {
				t.Errorf("it targets %s", w.forge.TargetBranch)
			}
			if len(c.reasons) > 0 && w.refusal(w.Order(terms, w.now)) != "stacked" {
				t.Error("the user could order its merge into a branch beneath")
			}
		})
	}
}

func TestAStackedFlowMergesOnlyIntoItsDestinationAndOnlyAsGranted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		settings := prflow.Defaults()
		settings.Unattended = rapid.Bool().Draw(t, "unattended")
		w, below := stacked(t, settings)
		w.do(prflow.Ready{Now: w.now})
		for range 8 {
			number, into := rapid.IntRange(5, 6).Draw(t, "number"), rapid.SampledFrom([]string{"main", "lowest", "middle", "release"}).Draw(t, "into")
			switch rapid.IntRange(0, 3).Draw(t, "move") {
			case 0:
				if below[number].State == change.Open {
					below[number] = merged(into)
				}
			case 1:
				w.forge.TargetBranch = into
			case 2:
				w.wait(time.Hour)
			}
			absent, before := rapid.Bool().Draw(t, "absent"), w.Sequence.ID
			w.restack(below, absent, rapid.Bool().Draw(t, "obeys"))
			w.do(prflow.Observe{Snapshot: w.forge, Self: author, Access: map[change.User]change.Access{reviewer: {Write: change.Yes}}, Work: w.work, Absent: absent, Now: w.now})
			if absent && !settings.Unattended && w.Sequence.ID != before {
				t.Fatalf("it planned %v with no session", w.Sequence.Steps)
			}
			if w.merging() {
				arrived := below[6].TargetBranch == "main" || below[6].TargetBranch == "lowest" && below[5].State == change.Merged && below[5].TargetBranch == "main"
				if w.forge.TargetBranch != "main" || below[6].State != change.Merged || !arrived {
					t.Fatalf("it merges into %s, above %+v", w.forge.TargetBranch, below)
				}
				return
			}
		}
	})
}

func TestUnattendedCannotBeAddedToAGrant(t *testing.T) {
	w := inReview(t)
	settings := w.Settings
	settings.Unattended = true
	if w.do(prflow.Configure{Settings: settings}); w.Settings.Unattended {
		t.Error("the flow has become unattended")
	}
}

func TestARequestWithNoFlowIsNotedOnlyWhenItChanges(t *testing.T) {
	w := newWorld(t, false)
	var last prflow.Read
	note := func(since time.Time) int {
		events, _ := prflow.Requests.Decide(last, prflow.Note{Snapshot: w.forge, Since: since, Now: w.now})
		last = prflow.Requests.Fold(last, events...)
		return len(events)
	}
	w.check(change.Pending)
	if note(w.now) != 1 || note(w.now) != 0 || last.AwaitsAuthor() {
		t.Errorf("with a pending check: %+v", last)
	}
	w.review(reviewer, change.ChangesRequested)
	if note(w.now) != 1 || !last.AwaitsAuthor() {
		t.Errorf("with a request for changes: %+v", last)
	}
	w.forge.State = change.Closed
	long := w.now.Add(-prflow.Reopening - time.Hour)
	if note(long) != 1 || last.Last || note(w.now) != 0 || note(long) != 1 || !last.Last {
		t.Errorf("after its closing: %+v", last)
	}
}
