package prflow_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/step"
)

var (
	author      = change.User{ID: 1, Login: "author"}
	reviewer    = change.User{ID: 2, Login: "reviewer"}
	second      = change.User{ID: 3, Login: "second-reviewer"}
	outsider    = change.User{ID: 4, Login: "outsider"}
	unconfirmed = change.User{ID: 6, Login: "maybe-a-writer"}
	bot         = change.User{ID: 5, Login: "linter[bot]"}

	repo = change.Repo{Kind: change.GitHub, Host: "forge.test", Project: "team/project"}
)

type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// world is a flow, its log, a clock and a request on a forge.
type world struct {
	prflow.State
	t     tester
	log   []domain.Event
	now   time.Time
	forge change.Snapshot
	// foreign says that the forge's head holds somebody else's commit.
	foreign, busy bool
	work          prflow.Worked
	rules         []policy.Rule
	// same is as in Pushed, trial is what merging the target gives, and asked holds whom Docket has asked.
	same   []string
	trial  *prflow.Trial
	asked  []string
	serial int
}

func grant(settings prflow.Settings) prflow.Begin {
	return prflow.Begin{Default: "main", Granted: prflow.Granted{
		By: "dialog", Branch: "topic", Remote: "origin", URLs: []string{"https://forge.test/team/project"}, Repo: repo, Target: "main", Settings: settings,
	}}
}

// opened returns a flow whose request has just been opened. Settings come as
// name and value.
func opened(t tester, draft bool, settings ...string) *world {
	chosen := prflow.Defaults()
	chosen.Bots = []string{" @Linter[bot]"}
	for pair := range slices.Chunk(settings, 2) {
		if err := chosen.Set(pair[0], pair[1]); err != nil {
			t.Fatalf("%v", err)
		}
	}
	w := newWorld(t, draft)
	w.do(grant(chosen))
	w.open(nil, step.Finished{Outcome: step.Done, Request: new(w.forge.Request)})
	w.observe()
	return w
}

func newWorld(t tester, draft bool) *world {
	request := change.Request{Ref: repo.Ref(7), State: change.Open, Draft: draft, TargetBranch: "main", Head: "head-0"}
	return &world{t: t, now: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), forge: change.Snapshot{Request: request, Mergeability: change.Mergeable}}
}

// open tries to open a request, or to take up the existing one.
func (w *world) open(existing *change.Request, result step.Finished) {
	result.Proposal = w.id("plan")
	request := step.Request{Repo: repo, Existing: existing, Proposal: change.Proposal{Title: "Ours", Branches: change.Branches{Source: "topic"}}}
	w.do(prflow.Plan{Planned: prflow.Planned{Proposal: result.Proposal, Steps: []step.Step{{Request: &request}}}, Terms: terms})
	w.do(prflow.Record{Event: result})
}

// inReview returns a flow that has just become ready, with a passing check.
func inReview(t tester, settings ...string) *world {
	w := opened(t, true, settings...)
	w.do(prflow.Ready{Now: w.now})
	w.forge.Draft = false
	w.finish(step.Finished{Outcome: step.Done})
	w.check(change.Passed)
	return w
}

// do also attempts the step that the command plans, as the executor would.
func (w *world) do(command prflow.Command) []domain.Event {
	w.t.Helper()
	events, err := prflow.Machine.Decide(w.State, command)
	if err != nil {
		w.t.Fatalf("%T: %v", command, err)
	}
	w.State, w.log = prflow.Machine.Fold(w.State, events...), append(w.log, events...)
	if w.Sequence.Pending() && !w.Sequence.Open {
		events = append(events, w.do(prflow.Step{Terms: terms})...)
	}
	return events
}

func (w *world) refusal(command prflow.Command) string {
	_, err := prflow.Machine.Decide(w.State, command)
	return domain.RefusalCode(err)
}

func (w *world) observe() []domain.Event {
	w.t.Helper()
	if edit := w.attempt().Edit(); edit != nil {
		found := edit.Found(w.forge, author)
		found.Settled = true
		w.finish(found)
	}
	access := map[change.User]change.Access{}
	for _, user := range w.Strangers(w.forge, author) {
		access[user] = change.Access{Write: change.Confirm(user == reviewer || user == second)}
		if user == unconfirmed {
			access[user] = change.Access{Write: change.Unconfirmed}
		}
	}
	events := w.do(prflow.Observe{Snapshot: w.forge, Self: author, Access: access, Same: w.same, Trial: w.trial, Foreign: w.foreign, Work: w.work, Busy: w.busy, Now: w.now, Terms: policy.Terms{Rules: w.rules}})
	if ask := w.attempt().AskReview; ask != nil {
		w.asked = append(w.asked, ask.Reviewers...)
		w.finish(step.Finished{Outcome: step.Done})
		return append(events, w.observe()...)
	}
	return events
}

func (w *world) finish(result step.Finished) {
	result.Position = w.Sequence.Next()
	w.do(prflow.Record{Event: result, Now: w.now})
}

// attempt returns the open step, or one of no kind.
func (w *world) attempt() step.Step {
	if !w.Sequence.Open {
		return step.Step{}
	}
	return w.Sequence.Current()
}

func answerTo(comment, text string) string {
	return step.Answer{Comment: change.Comment{ID: comment}, Text: text}.Body()
}

// restart rebuilds the state from the log as it is stored.
func (w *world) restart() {
	w.State = prflow.State{}
	for _, event := range w.log {
		data, _ := json.Marshal(event)
		stored, err := prflow.Machine.Events.Decode(event.Type(), data)
		if err != nil {
			w.t.Fatalf("%v", err)
		}
		w.State = prflow.Machine.Apply(w.State, stored)
	}
}

func (w *world) wait(d time.Duration) { w.now = w.now.Add(d) }

func (w *world) id(kind string) string {
	w.serial++
	return fmt.Sprintf("%s-%d", kind, w.serial)
}

func (w *world) push() { w.forge.Head, w.forge.Checks, w.same = w.id("head"), nil, nil }

// update merges the target in, as the forge's button does.
func (w *world) update() {
	w.same = append([]string{w.forge.Head}, w.same...)
	w.forge.Head, w.forge.Checks = w.id("head"), nil
}

// is reports whether a commit has the head's change.
func (w *world) is(commit string) bool {
	return commit == w.forge.Head || slices.Contains(w.same, commit)
}

func (w *world) check(state change.CheckState) {
	w.forge.Checks = []change.Check{{Name: "test", State: state, URL: "https://ci.test/1", Summary: "2 tests failed"}}
}

func (w *world) review(who change.User, verdict change.Verdict) *change.Review {
	w.forge.Reviews = append(w.forge.Reviews, change.Review{ID: w.id("review"), Author: who, Verdict: verdict, Commit: w.forge.Head, Time: w.now})
	return &w.forge.Reviews[len(w.forge.Reviews)-1]
}

func (w *world) comment(who change.User, body string) *change.Comment {
	w.forge.Comments = append(w.forge.Comments, change.Comment{ID: w.id("point"), Author: who, Body: body, Time: w.now})
	return &w.forge.Comments[len(w.forge.Comments)-1]
}

func (w *world) answer(id string) { w.answerAs(id, "noted") }

func (w *world) answerAs(id, outcome string) {
	w.do(prflow.Answer{Comment: id, Reply: "Understood.", Outcome: outcome})
	w.comment(author, w.attempt().Answer.Body())
	w.finish(step.Finished{Outcome: step.Done})
}

func (w *world) merging() bool { return w.attempt().Merge != nil }

func (w *world) reasons() (codes []string) {
	for _, r := range w.Reasons(w.now) {
		codes = append(codes, r.Code)
	}
	return codes
}

// expect polls, and checks that the gate is shut for just these reasons, or
// that with none it has opened.
func (w *world) expect(codes ...string) {
	w.t.Helper()
	w.observe()
	if got := w.reasons(); !slices.Equal(got, codes) || w.merging() != (len(codes) == 0) {
		w.t.Fatalf("the reasons are %v and merging is %v, want %v", got, w.merging(), codes)
	}
}

func (w *world) lastReport() prflow.Reported {
	w.t.Helper()
	if len(w.Reports) == 0 {
		w.t.Fatalf("nothing was reported")
	}
	return w.Reports[len(w.Reports)-1]
}

var terms = policy.Terms{Top: ""}
