package herald_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
)

const own = "process-1"

func commits(id string, n int) herald.Propose {
	plan := make([]step.Commit, n)
	for i := range plan {
		plan[i] = step.Commit{Number: i + 1, Branch: "main", Message: fmt.Sprint("Change ", i)}
	}
	return herald.Propose{ID: id, Steps: step.Commits(plan)}
}

func request(id string) herald.Propose {
	return herald.Propose{ID: id, Steps: []step.Step{{Push: &step.Push{}}, {Request: &step.Request{}}}}
}

func typed(text, shown string) herald.Hear {
	return herald.Hear{Text: text, Source: "interactive", Process: own, HasUI: true, Shown: shown}
}

func report(id string, assessment herald.Assessment) herald.Report {
	return herald.Report{Proposal: id, Assessment: assessment, Process: own}
}

func attempt(id string, index int) herald.Attempt {
	return herald.Attempt{Proposal: id, Index: index, Process: own}
}

func result(id string, index int, outcome step.Outcome) herald.Record {
	return herald.Record{Event: step.Finished{Position: step.Position{Proposal: id, Index: index}, Outcome: outcome}}
}

type script = []herald.Command

func play(t *testing.T, mode herald.Mode, commands script) (state herald.State, last error) {
	t.Helper()
	stage := herald.CommitStage
	if mode == herald.RequestMode {
		stage = herald.RequestStage
	}
	for _, command := range append(script{herald.Start{Mode: mode, Stage: stage, Process: own}}, commands...) {
		if last != nil {
			t.Fatalf("before %+v: %v", command, last)
		}
		var events []domain.Event
		events, last = herald.Machine.Decide(state, command)
		state = herald.Machine.Fold(state, events...)
	}
	return state, last
}

func TestWhatTheLastCommandOfAStoryGets(t *testing.T) {
	p, yes := commits("p", 2), typed("yes", "p")
	queued, injected, printed, pictured := yes, yes, yes, yes
	queued.Queued, injected.Source, printed.HasUI, pictured.Attached = true, herald.FromExtension, false, true
	approve, first := report("p", herald.Approval), attempt("p", 0)
	committed := script{commits("p", 1), yes, first, result("p", 0, step.Done)}

	for name, c := range map[string]struct {
		mode   herald.Mode
		script script
		code   string
	}{
		"a plain yes":                   {"commit", script{p, yes, first}, ""},
		"own words, reported":           {"commit", script{p, typed("ja, gerne", "p"), approve, first}, ""},
		"own words, unreported":         {"commit", script{p, typed("ja, gerne", "p"), first}, "not-approved"},
		"a denial":                      {"commit", script{p, typed("lieber nicht", "p"), report("p", herald.Denial), first}, "not-approved"},
		"no, reported as approval":      {"commit", script{p, typed("no", "p"), approve, first}, "not-approved"},
		"a second reading":              {"commit", script{p, typed("hmm", "p"), report("p", herald.Unclear), approve}, "no-reply"},
		"a yes before the proposal":     {"commit", script{yes, p, approve}, "no-reply"},
		"a queued yes":                  {"commit", script{p, queued, approve, first}, "not-approved"},
		"an extension's yes":            {"commit", script{p, injected, approve, first}, "not-approved"},
		"an extension's yes comes last": {"commit", script{p, typed("what is it?", "p"), injected, approve, first}, "not-approved"},
		"a yes with no UI":              {"commit", script{p, printed, approve, first}, "not-approved"},
		"a yes with a picture":          {"commit", script{p, pictured, first}, "not-approved"},
		"a yes to what was not shown":   {"commit", script{p, typed("yes", ""), approve, first}, "not-approved"},
		"a real yes after a queued one": {"commit", script{p, queued, yes, first}, ""},
		"a bare yes after objecting":    {"commit", script{p, typed("yes, but drop b", "p"), yes, first}, "not-approved"},
		"a bare yes after unread words": {"commit", script{p, typed("drop b", "p"), yes, first}, "not-approved"},
		"a bare yes after a question":   {"commit", script{p, typed("what is b?", "p"), yes, first}, ""},
		"that yes, read by the model":   {"commit", script{p, typed("no", "p"), yes, approve, first}, ""},
		"a yes to the revision":         {"commit", script{p, typed("no", "p"), commits("q", 1), typed("yes", "q"), attempt("q", 0)}, ""},
		"stop between steps":            {"commit", script{p, yes, first, typed("halt", "p"), result("p", 0, step.Done), attempt("p", 1)}, "not-approved"},
		"a replaced proposal":           {"commit", script{p, yes, commits("q", 1), first}, "stale-proposal"},
		"its replacement":               {"commit", script{p, yes, commits("q", 1), attempt("q", 0)}, "not-approved"},
		"out of order":                  {"commit", script{p, yes, attempt("p", 1)}, "step-out-of-order"},
		"repeated":                      {"commit", script{p, yes, first, result("p", 0, step.Done), first}, "step-repeated"},
		"after a failure":               {"commit", script{p, yes, first, result("p", 0, step.Failed), yes, attempt("p", 1)}, "step-failed"},
		"another process":               {"commit", script{p, yes, herald.Attempt{Proposal: "p", Process: "other"}}, "no-run"},
		"after cancelling":              {"commit", script{p, yes, herald.End{Outcome: herald.Cancelled}, first}, "no-run"},
		"the run ends by itself":        {"commit", append(committed[:4:4], commits("q", 1)), "no-run"},
		"a request in commit mode":      {"commit", script{request("r")}, "wrong-mode"},
		"commits in request mode":       {"request", script{p}, "wrong-mode"},
		"a request before the commits":  {"full", script{request("r")}, "wrong-stage"},
		"a request on the commits' yes": {"full", append(committed[:4:4], request("r"), attempt("r", 0)), "not-approved"},
		"a failed push ends the run":    {"request", script{request("p"), yes, first, result("p", 0, step.Failed), request("r")}, "no-run"},
		"finishing while waiting":       {"commit", script{p, herald.Finish{Outcome: herald.Cancelled}}, "awaiting-reply"},
		"completing without a request":  {"full", append(committed[:4:4], herald.Finish{Outcome: herald.Completed}), "steps-remain"},
		"completing with steps left":    {"commit", script{p, yes, herald.Finish{Outcome: herald.Completed}}, "steps-remain"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := play(t, c.mode, c.script); domain.RefusalCode(err) != c.code {
				t.Errorf("got %v, want the code %q", err, c.code)
			}
		})
	}
}

// witness decides from the commands alone, without the run's state, whether an
// approval is live.
type witness struct {
	proposal  string
	eligible  bool
	approved  bool
	attempted map[step.Position]bool
}

func (w *witness) see(t *rapid.T, command herald.Command, events []domain.Event) {
	if hear, ok := command.(herald.Hear); ok && hear.Process == own {
		w.eligible = hear.Source != herald.FromExtension && hear.HasUI && !hear.Queued && hear.Shown == w.proposal && hear.Text != "no"
		if hear.Source != herald.FromExtension && hear.Text != "yes" {
			w.approved = false
		}
		w.approved = w.approved || w.eligible && hear.Text == "yes"
	}
	if r, ok := command.(herald.Report); ok && r == report(w.proposal, herald.Approval) {
		w.approved = w.approved || w.eligible
	}
	for _, event := range events {
		switch e := event.(type) {
		case herald.Proposed:
			w.proposal, w.eligible, w.approved = e.ID, false, false
		case herald.Ended:
			w.proposal = "ended"
		case step.Finished:
			if e.Outcome != step.Done {
				w.proposal = "failed"
			}
		case step.Attempted:
			inOrder := e.Index == 0 || w.attempted[step.Position{Proposal: e.Proposal, Index: e.Index - 1}]
			if !w.approved || e.Proposal != w.proposal || w.attempted[e.Position] || !inOrder || command.(herald.Attempt).Process != own {
				t.Fatalf("%+v was attempted; the witness saw %+v", e, w)
			}
			w.attempted[e.Position] = true
		}
	}
}

func TestNoOrderOfCommandsAttemptsWithoutALiveApproval(t *testing.T) {
	attempts := 0
	rapid.Check(t, func(t *rapid.T) {
		mode := rapid.SampledFrom([]herald.Mode{herald.CommitMode, herald.FullMode}).Draw(t, "mode")
		state := herald.Machine.Fold(herald.State{}, herald.Started{Mode: mode, Stage: herald.CommitStage, Process: own})
		w := &witness{attempted: map[step.Position]bool{}}
		for n := range 80 {
			command := anyCommand(t, state, fmt.Sprint("p", n))
			events, _ := herald.Machine.Decide(state, command)
			w.see(t, command, events)
			state = herald.Machine.Fold(state, events...)
		}
		attempts += len(w.attempted)
	})
	if attempts == 0 {
		t.Error("no story reached an attempt")
	}
}

func anyCommand(t *rapid.T, state herald.State, fresh string) herald.Command {
	rarely := func(label string) bool { return rapid.IntRange(0, 7).Draw(t, label) == 7 }
	id, process, index := state.Proposal.ID, own, state.Proposal.Next().Index
	if rarely("stale") {
		id = "p0"
	}
	if rarely("foreign") {
		process = "other"
	}
	if rarely("misplaced") {
		index = rapid.IntRange(-1, 3).Draw(t, "index")
	}
	hear := herald.Hear{Text: rapid.SampledFrom([]string{"yes", "no", "fine by me"}).Draw(t, "text"),
		Source: "rpc", Process: process, HasUI: !rarely("print"), Queued: rarely("queued"), Shown: id}
	if rarely("injected") {
		hear.Source = herald.FromExtension
	}
	if rarely("end") && rarely("really") {
		return herald.End{Outcome: herald.Cancelled}
	}
	try := herald.Attempt{Proposal: id, Index: index, Process: process}
	return rapid.SampledFrom(script{
		try, hear, result(id, index, step.Done), herald.Report{Proposal: id, Assessment: herald.Approval, Process: process},
		commits(fresh, 3), try, hear, report(id, herald.Denial), request(fresh), result(id, index, step.Failed),
	}).Draw(t, "command")
}
