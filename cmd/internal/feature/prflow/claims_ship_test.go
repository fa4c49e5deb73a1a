//go:build ship

package prflow_test

import (
	"os"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
)

func TestTheUserIncludesTheirLinesInADialog(t *testing.T) {
	onEach(t, func(s *story) {
		s.draft()
		s.Repo.Write("notes.md", "mine\n")
		s.Repo.Write("my plan.md", "mine\n")
		s.Repo.Write("private.md", "mine\n")
		s.contains(s.change("Keep them out", publishing("files", "notes.md")).Text, "your own changes to notes.md")
		s.equal("published", s.published(), "greeting.txt")
		s.change("Include them", publishing("files", "notes.md"))

		s.pi.Send(args{"type": "prompt", "message": "/pr-flow include my plan.md"})
		s.pi.Answer(s.pi.AwaitDialog(), "Include them")
		s.pi.AwaitNotify("committed my plan.md")
		s.equal("published", s.published(), "greeting.txt\nmy plan.md\nnotes.md")
		s.say(publishing("leave", "nots.md"))
		s.contains(s.modelSaw(), "There is no file nots.md")
	})
}

func TestAGeneratorsOutputStartsAFlowOnceItIsClaimed(t *testing.T) {
	s := onGitHub(t)
	s.Repo.Script("../generate", "echo made > made.txt")
	s.pi = s.Start("--pr-flow")
	s.say(testkit.Bash("../generate"))
	s.contains(s.succeeded("bash"), "changed made.txt")
	s.change("Allow", publishing("files", "made.txt"))
	s.equal("published", s.published(), "made.txt")
}

func TestTheMergeWaitsForWhatACutOffScriptMayHaveMade(t *testing.T) {
	for answer, merged := range map[string]string{"Include them": "greeting.txt\nmade.txt", "Keep them out": "greeting.txt"} {
		t.Run(answer, func(t *testing.T) {
			s := onGitHub(t)
			s.UseRealPi()
			s.Repo.Script("../generate", "echo made > made.txt; mkfifo ../pipe; cat ../pipe")
			s.draft("--review-minutes", "0", "--wait-for-checks", "off")
			file := s.pi.State().SessionFile
			s.Model.Script(testkit.Bash("../generate"))
			s.pi.Type("generate it")
			s.Eventually("the script's pause", func() bool { _, err := os.Stat(s.Repo.Path("../pipe")); return err == nil })
			s.pi.Crash()
			pipe, _ := os.OpenFile(s.Repo.Path("../pipe"), os.O_RDWR, 0) // Closing it ends the script.
			t.Cleanup(func() { _ = pipe.Close() })

			s.pi = s.Start("--session", file)
			s.say(flow("ready"))
			s.blocked("whether the changes to made.txt are its own")
			s.change(answer, publishing("files", "made.txt"))
			s.awaitMerge()
			s.equal("merged", s.forge.Bare().Git("diff", "--name-only", "main~", "main"), merged)
		})
	}
}

func TestTheUsersOwnCommitIsPushedOnlyOnTheirWord(t *testing.T) {
	onEach(t, func(s *story) {
		s.inReview("--wait-for-checks", "off")
		head := s.request().Head
		s.Repo.Write("notes.md", "mine\n")
		s.Repo.Commit("Try something")
		s.heldBy("you have 1 commit")
		s.contains(s.change("Don't push", flow("publish")).Text, "1 commit of your own", "Try something")
		s.change("Block", testkit.Bash("git push"))
		s.equal("the head", s.request().Head, head)
		s.equal("reminders", s.count("message", "so it will not merge"), 0)
		s.change("Push them", flow("publish"))
		s.merges()
	}, change.GitHub)
}
