package herald_test

import (
	"regexp"
	"testing"

	"docket/cmd/internal/testkit"
)

func TestAYesToTheModelsQuestionIsNoApproval(t *testing.T) {
	for name, question := range map[string]string{
		"question": "It adds a line. **Shall I explain b too?**",
		"offer":    "It adds a line. Let me know if I should explain b too.",
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			if name == "question" {
				s.UseRealPi() // Its extension reads the session.
			}
			id := s.propose()
			s.say("what does a do?", testkit.Say(question))
			s.say("sure", testkit.Say("So does b."))
			s.wantCommits()
			s.wantModelCalls(3)

			s.say("is that all?", testkit.Say("It is. Do you approve?"))
			s.say("yes", approve(id), runAll(id))
			s.wantEnd(1, "completed")
			s.wantCommits("Add a", "Add b")
		})
	}
}

// saveDuringHook saves a.txt, which is to be committed, after pre-commit has formatted and staged it.
func (s *story) saveDuringHook(then string) {
	hook := s.trap("slow", "true")
	s.Repo.Hook("pre-commit", formatter+"\n.git/hooks/slow\n"+then)
	s.start()
	s.Model.Script(plan("a"))
	s.pi.Type("commit this")
	hook.sprung()
	s.Repo.Write("a.txt", "mine\n")
	hook.release()
	s.pi.AwaitSettled()
}

func TestASaveToAFileOfTheCommitOutlivesTheTrial(t *testing.T) {
	t.Run("declined", func(t *testing.T) {
		s := newStory(t)
		s.saveDuringHook("")
		s.pi.Type("/herald cancel")
		s.pi.AwaitNotify("a.txt also changed while the hooks ran")
		s.wantFile("a.txt", "mine\n")
	})
	t.Run("message refused", func(t *testing.T) {
		s := newStory(t)
		s.Repo.Hook("commit-msg", "exit 1")
		s.saveDuringHook("")
		s.wantFile("a.txt", "mine\n")
	})
	t.Run("hook failed", func(t *testing.T) {
		s := newStory(t)
		s.saveDuringHook("exit 1")
		told := s.pi.AwaitNotify("If that was you")
		s.Docket("undo", regexp.MustCompile(`undo-\w+`).FindString(told.Text))
		s.wantText(s.read("a.txt"), "mine\n")
	})
}

func TestDecliningUndoesTheHooksEditsToAPartlyStagedFile(t *testing.T) {
	s := newStory(t)
	s.Repo.Git("add", "a.txt")
	s.Repo.Write("a.txt", "alpha\nmore\n")
	s.Repo.Hook("pre-commit", "echo formatted >>a.txt")
	s.say("commit this", plan("a"))
	s.pi.Type("/herald cancel")
	s.pi.AwaitMessage("undid the hooks' edits to `a.txt`")
	s.wantFile("a.txt", "alpha\nmore\n")
}

func TestWhatTheUserHasCommittedSinceIsNotUnformatted(t *testing.T) {
	s := newStory(t)
	s.Repo.Hook("pre-commit", formatter)
	s.offer()
	s.Repo.Git("add", "a.txt")
	s.Repo.Git("commit", "--quiet", "--no-verify", "--message", "Mine")
	s.pi.Type("/herald cancel")
	s.pi.AwaitMessage("undid the hooks' edits to `b.txt`")
	s.wantFile("a.txt", "alpha\nformatted\n")
}
