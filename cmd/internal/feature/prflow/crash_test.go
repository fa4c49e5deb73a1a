package prflow_test

import (
	"testing"
	"time"

	"docket/domain/change"
	"docket/forge/forgetest"
)

func TestALostReplyIsSettledByLooking(t *testing.T) {
	s := onGitHub(t)
	s.inReview()
	s.forge.Inject(forgetest.Fault{On: forgetest.Answering, Status: 502, After: true})
	s.Model.Script(answerLast("It is meant so."))
	s.forge.Comment(forgetest.Reviewer, 1, "A typo?")
	s.succeeded("pr_flow")
	s.equal("answers", len(s.forge.Answers(1)), 1)
}

func TestTwoProcessesInOneSessionMergeOnce(t *testing.T) {
	s := onGitHub(t)
	s.inReview()
	second := s.Start("--session", s.pi.State().SessionFile)
	second.Type("/pr-flow status")
	s.setCheck(change.Passed)
	s.time.Skip(time.Minute)
	s.forge.Approve(forgetest.Reviewer, 1)
	s.awaitMerge()
	s.equal("attempts", s.mergeCalls(), 1)
	s.equal("reviews", len(s.Events("prflow.reviewed")), 1)
}

func TestAnUnreachableForgeMergesNothingOnTheTimer(t *testing.T) {
	s := onGitHub(t)
	s.inReview("--review-minutes", "0")
	remove := s.forge.Inject(forgetest.Fault{On: forgetest.Reading, Status: 503})
	s.pi.AwaitNotify("will keep trying")
	s.setCheck(change.Passed)
	s.blocked("as of the last read")
	s.time.Skip(time.Minute)
	remove()
	s.awaitMerge()
}
