//go:build ship

package prflow_test

import (
	"fmt"
	"testing"
	"time"

	"docket/domain/change"
	"docket/forge/forgetest"
)

func TestAKillKeepsTheDeadline(t *testing.T) {
	s := onGitHub(t)
	s.inReview("--wait-for-checks", "off")
	end := s.state().Window.End
	s.crashAndResume()
	s.time.Skip(20 * time.Minute)
	s.blocked("review window is open")
	s.time.Skip(10 * time.Minute)
	s.awaitMerge()
	s.equal("windows", len(s.Events("prflow.window_started")), 1)
	s.equal("merged before the end", s.AwaitEvent("prflow.ended", 1).Time.Before(end), false)
}

// aroundTheCall runs a test on every forge, with the call held both before and
// after it takes effect.
func aroundTheCall(t *testing.T, test func(s *story, after bool)) {
	t.Parallel()
	for _, after := range []bool{false, true} {
		t.Run(fmt.Sprint("after=", after), func(t *testing.T) {
			t.Parallel()
			forgetest.Story(t, func(t *testing.T, forge *forgetest.Repo) {
				s := on(t, forge)
				if forge.Kind == change.GitHub {
					s.UseRealPi()
				}
				test(s, after)
			})
		})
	}
}

func TestAKillAroundAnAnswerDoesNotRepeatIt(t *testing.T) {
	aroundTheCall(t, func(s *story, after bool) {
		s.inReview()
		hold := s.forge.Hold(forgetest.Fault{On: forgetest.Answering, After: after})
		s.Model.Script(answerLast("It is meant so."))
		file := s.pi.State().SessionFile
		s.forge.CommentOnLine(forgetest.Reviewer, 1, "greeting.txt", 1, "A typo?")
		<-hold.Reached
		s.pi.Crash()
		hold.Release()

		// The agent cannot know, and answers again either way.
		s.Model.Script(answerLast("It is meant so."))
		s.pi = s.Start("--session", file)
		if after {
			s.pi.Type("go on")
		}
		s.equal("refused", s.pi.AwaitTool("pr_flow").Failed, after)
		s.equal("answers", len(s.forge.Answers(1)), 1)
		s.equal("open points", len(s.state().OpenComments()), 0)
	})
}

func TestAKillAroundTheMergeDoesNotRepeatIt(t *testing.T) {
	aroundTheCall(t, func(s *story, after bool) {
		s.inReview("--wait-for-checks", "off")
		hold := s.forge.Hold(forgetest.Fault{On: forgetest.Merging, After: after})
		file := s.pi.State().SessionFile
		s.forge.Approve(forgetest.Reviewer, 1)
		<-hold.Reached
		s.pi.Crash()
		hold.Release()
		finished := len(s.Events("step.finished"))

		s.pi = s.Start("--session", file)
		s.awaitMerge()
		s.contains(string(s.Events("step.finished")[finished].Data), `"settled":true`)
		s.equal("attempts", s.mergeCalls(), map[bool]int{true: 1, false: 2}[after])
	})
}
