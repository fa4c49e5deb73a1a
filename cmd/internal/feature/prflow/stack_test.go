package prflow_test

import (
	"fmt"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// stacked has the agent make a request for each file, each on top of the one before.
func (s *story) stacked(files []string, flags ...string) {
	s.t.Helper()
	s.pi = s.Start(append(flags, "--pr-flow")...)
	for i, name := range files {
		turns := []testkit.Turn{flow("next", "title", name), write(name, name+"\n1\n2\n3\n4\n5\n6\n"), flow("ready", "title", "Add "+name)}
		if i == 0 {
			turns = turns[1:]
		}
		s.change("Allow", turns...)
	}
}

func (s *story) branchOf(number int) string { return s.forge.Request(number).SourceBranch }

// shows returns the files that the forge would show as a request's change.
func (s *story) shows(number int) string {
	request := s.forge.Request(number)
	return s.mirror().Git("diff", "--name-only", "origin/"+request.TargetBranch+"..."+request.Head)
}

// mirror returns a clone of the test's own, so that looking fetches nothing for Docket.
func (s *story) mirror() *gittest.Repo { return gittest.At(s.t, s.forge.Clone()) }

func (s *story) awaitState(number int, state change.State) {
	s.t.Helper()
	s.Eventually(fmt.Sprint("request ", number, " to be ", state), func() bool { return s.forge.Request(number).State == state })
}

func TestNothingMergesAheadOfWhatItStandsOn(t *testing.T) {
	s := onGitHub(t)
	s.stacked([]string{"a.txt", "b.txt"}, "--wait-for-checks", "off")
	s.equal("its target", s.forge.Request(2).TargetBranch, s.branchOf(1))
	s.equal("its change", s.shows(2), "b.txt")
	s.forge.Approve(forgetest.Reviewer, 2)
	s.blocked("main\n└ #1 "+s.branchOf(1), "\n  └ #2 "+s.branchOf(2)+": waits for #1", "which has to merge first")
	s.pi.Type("/pr-flow merge 2")
	s.pi.AwaitNotify("stands on")

	s.forge.Close(1)
	s.AwaitEvent("prflow.ended", 1)
	s.pi.Type("/pr-flow status")
	s.pi.AwaitNotify("was closed without merging")
	s.equal("the upper request", s.forge.Request(2).State, change.Open)
}

func TestIndependentFlowsGoTheirOwnWays(t *testing.T) {
	s := onGitHub(t)
	s.inReview("--wait-for-checks", "off")
	s.change("Allow", testkit.Bash("git switch main"), write("b.txt", "b\n"), flow("ready"))
	s.equal("its target", s.forge.Request(2).TargetBranch, "main")
	s.pi.Type("/pr-flow hold #1 not today")
	s.pi.AwaitNotify("on hold")
	s.forge.Approve(forgetest.Reviewer, 1)
	s.forge.Approve(forgetest.Reviewer, 2)
	s.awaitState(2, change.Merged)
	s.blocked("you put it on hold: not today")
	s.pi.Type("/pr-flow release")
	s.awaitState(1, change.Merged)
}

func TestNextNeedsARequestThatWaitsAndAGrantOfItsOwn(t *testing.T) {
	s := onGitHub(t)
	s.draft()
	branch := s.branchOf(1)
	s.say(flow("next"))
	s.equal("refusal", s.pi.AwaitTool("pr_flow").Details["refusal"], "draft")
	dialog := s.change("Don't allow", flow("ready"), flow("next"))
	s.contains(dialog.Text, "into main after #1", "The request targets "+branch)
	s.equal("the branch", s.Repo.Git("branch", "--show-current"), branch)
	s.blocked("review window is open")
}

func TestServeRetargetsOnlyWhatIsUnattended(t *testing.T) {
	s := onGitHub(t)
	s.stacked([]string{"a.txt", "b.txt"})
	s.pi.Quit()
	s.serve()
	s.forge.Merge(1)
	s.AwaitEvent("prflow.restacked", 1)
	s.awaitInbox("the request beneath it has merged", "take it over")
	s.equal("its target", s.forge.Request(2).TargetBranch, s.branchOf(1))
	s.takeOver()
	s.Eventually("the new target", func() bool { return s.forge.Request(2).TargetBranch == "main" })
}
