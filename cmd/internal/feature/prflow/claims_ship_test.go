//go:build ship

package prflow_test

import (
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
