package prflow_test

import (
	"fmt"
	"regexp"
	"sync/atomic"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// stacked has the agent make a request for each file, each on top of the one before.
func (s *story) stacked(files []string, flags ...string) {
	s.t.Helper()
	// Flows in a stack rouse each other, and each poll keeps the agent's calls waiting.
	s.WriteFile(s.Paths.Config, "poll_interval = \"2s\"\n"+s.forge.Config())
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
	gittest.Long(t)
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
	gittest.Long(t)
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
	gittest.Long(t)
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

func TestTheUpperRequestFollowsTheOtherMethodsToo(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	for _, method := range []string{"merge", "rebase"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			s := on(t, forgetest.New(t, forgetest.RealIfShipping()))
			s.stacked([]string{"a.txt"}, "--wait-for-checks", "off", "--merge-method", method)
			// Changing a line that the lower request has added is what conflicts after a squash.
			s.change("Allow", flow("next"), write("a.txt", "changed\n"), flow("ready"))
			before := s.forge.Request(2).Head
			s.forge.Push(forgetest.Reviewer, "main", "other.txt", "other\n")
			s.forge.Approve(forgetest.Reviewer, 1)
			s.Eventually("the catch-up", func() bool { return s.forge.Request(2).Head != before })
			s.equal("its target", s.forge.Request(2).TargetBranch, "main")
			s.equal("its change", s.shows(2), "a.txt")
			s.mirror().Git("merge-base", "--is-ancestor", before, s.forge.Request(2).Head)
			s.equal("conflicts", len(s.Events("prflow.conflicted")), 0)
			s.Eventually("word of the new target", func() bool { return s.count("message", "now targets main") == 1 })
		})
	}
}

func TestAFixBeneathLeavesUncommittedWorkAlone(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.stacked([]string{"a.txt", "b.txt"})
	s.Repo.Write("README.md", "the user's\n")
	s.change("Allow", flow("next"), write("c.txt", "c\n"), write("c.txt", "half done\n"), testkit.Bash("sed -i s/6/six/ a.txt"))

	s.Model.Script(testkit.Bash("sed -i s/a.txt/fixed/ a.txt"), flow("publish"), flow("publish", "request", "1", "message", "Fix a"), answerLast("Done.", "outcome", "fixed"))
	s.forge.Comment(forgetest.Reviewer, 1, "The first line is wrong.")
	s.AwaitEvent("prflow.point_settled", 1)
	s.pi.AwaitSettled()
	s.contains(s.modelSaw(), "is beneath the branch that is checked out", "Say in request which is meant")

	mirror := s.mirror()
	for number, own := range map[int]string{1: "a.txt", 2: "b.txt", 3: "c.txt"} {
		s.equal("its change", s.shows(number), own)
		s.equal("a.txt", mirror.Git("show", s.forge.Request(number).Head+":a.txt"), "fixed\n1\n2\n3\n4\n5\n6")
	}
	s.equal("HEAD", s.Repo.Head(), s.forge.Request(3).Head)
	s.equal("status", s.Repo.Status(), " M README.md\n M a.txt\n M c.txt")
	s.say(flow("publish"))
	s.equal("the top's change", s.shows(3), "a.txt\nc.txt")
	s.equal("status", s.Repo.Status(), " M README.md")
}

func TestAfterASquashTheAgentMeetsOnlyRealConflicts(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.stacked([]string{"a.txt"}, "--wait-for-checks", "off")
	s.change("Allow", flow("next"), write("a.txt", "changed\n"), write("both.txt", "ours\n"), flow("ready"))
	s.forge.Push(forgetest.Reviewer, "main", "both.txt", "theirs\n")
	// The notice of the merge may wake the agent first.
	var taken atomic.Int32
	s.Model.Otherwise(func(r testkit.Request) testkit.Reply {
		merge := regexp.MustCompile(`git merge \w{40}`).FindString(r.Text())
		turns := []testkit.Turn{testkit.Bash(merge), testkit.Bash("git diff --name-only --diff-filter=U >.git/conflicts"),
			write("both.txt", "resolved\n"), testkit.Bash("git commit -a --no-edit"), flow("publish")}
		if merge == "" || int(taken.Load()) == len(turns) {
			return testkit.Say("Done.")(r)
		}
		return turns[taken.Add(1)-1](r)
	})
	before := s.forge.Request(2).Head
	s.forge.Approve(forgetest.Reviewer, 1)
	s.Eventually("the resolution", func() bool { return s.forge.Request(2).Head != before })
	s.equal("conflicts", s.Repo.Read(".git/conflicts"), "both.txt\n")
	s.equal("dialogs", s.count("dialog", ""), 2)
	s.forge.Approve(forgetest.Reviewer, 2)
	s.awaitState(2, change.Merged)
}
