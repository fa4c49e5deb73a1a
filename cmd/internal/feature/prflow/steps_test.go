package prflow_test

import (
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/eventstore"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func TestAMergeThatTheFirstReleaseLeftOpenIsSettledAndExplained(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.inReview()
	file := s.pi.State().SessionFile
	s.pi.Crash()
	request := s.request()
	var last eventstore.Record
	for _, record := range s.Events() {
		if strings.HasPrefix(record.Stream, prflow.Machine.Stream("")) {
			last = record
		}
	}
	attempt := prflow.Attempted{Act: "merge", Request: request.Ref, Head: request.Head, Method: change.MethodSquash, Why: "approved by reviewer"}
	batch := eventstore.Batch{Stream: last.Stream, After: last.Version, Scope: last.Scope, Time: last.Time, Events: []domain.Event{attempt}}
	if _, err := s.Store().Append(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
	s.forge.Merge(1)

	s.pi = s.Start("--session", file)
	s.awaitMerge()
	s.contains(s.Docket("why", request.Ref.URL()).Stdout,
		"Add a greeting", "Docket merged the request (squash) under the grant: approved by reviewer", "found by looking")
}

func TestARestartHasNoReportsLeftToRaise(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.inReview()
	s.Model.Script(answerLast("It is meant so.", "outcome", "declined"))
	s.forge.Comment(forgetest.Reviewer, 1, "A typo?")
	s.succeeded("pr_flow")
	s.crashAndResume()
	s.blocked("review window is open")
	s.equal("reports", s.state().Reported, 1)
	s.equal("reports in the state", len(s.state().Reports), 0)
	s.equal("relays", len(s.Events("prflow.relayed")), 1)

	s.setCheck(change.Passed)
	s.time.Skip(prflow.CheckGrace)
	s.forge.Approve(forgetest.Reviewer, 1)
	s.awaitMerge()
	s.contains(s.Docket("why", s.request().Ref.URL()).Stdout,
		"Add a greeting", "It is meant so.", "Docket merged the request (squash) under the grant: approved by reviewer")
}
