package watch

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"docket/domain/change"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/forge/forgetest"
)

func TestAnOpenedRequestIsWatchedOnce(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	m, request := newMachine(t, r), r.Request(r.Open("topic").Number).Request
	scope := eventstore.Scope{Session: "a", Repo: filepath.Dir(m.paths.Data)}
	react := func(seq int64, finished step.Finished) {
		data, err := json.Marshal(finished)
		m.check(err)
		m.check(watchOpened(t.Context(), m.reader, eventstore.Record{Seq: seq, Scope: scope, Data: data}))
	}
	react(1, step.Finished{Outcome: step.Done, Commit: "abc"})
	react(2, step.Finished{Outcome: step.Unknown, Request: &request})
	m.expect()

	opened := step.Finished{Outcome: step.Done, Request: &request}
	react(3, opened)
	react(3, opened)
	m.check(Follow(t.Context(), m.reader, scope, request.Ref))
	r.Close(request.Ref.Number)
	m.open("a") // in a folder below the tree's top
	react(3, opened)
	m.expect("armed", "abandoned")
}

func TestAnotherWorkflowsReadingCounts(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	m, ref := newMachine(t, r), r.Open("topic")
	a := m.open("a")
	a.watch(ref)
	r.Merge(ref.Number)
	m.check(Saw(t.Context(), m.reader, eventstore.Scope{Session: "a"}, r.Request(ref.Number).Request))
	m.expect("armed", "merged")
	if w := a.watch(ref); w.Status != watch.IsMerged {
		t.Errorf("arming again gave %v", w)
	}
	m.expectNotices("a", "merged")
}
