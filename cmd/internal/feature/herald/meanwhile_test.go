package herald_test

import (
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

// saveDuringHook saves a.txt, which is to be committed, between two parts of pre-commit.
func (s *story) saveDuringHook(first, then string) trap {
	hook := s.trap("slow", "true")
	s.Repo.Hook("pre-commit", first+"\n.git/hooks/slow\n"+then)
	s.start()
	s.Model.Script(plan("a"))
	s.pi.Type("commit this")
	hook.sprung()
	s.Repo.Write("a.txt", "alpha\nmine\n")
	return hook
}

func TestASaveToAFileOfTheCommitOutlivesTheTrial(t *testing.T) {
	for name, c := range map[string]struct{ first, then, ending string }{
		"declined":                  {formatter, "", "cancel"},
		"staged, declined":          {"", "git add a.txt", "cancel"},
		"formatted, declined":       {"", formatter, "cancel"},
		"partly staged, declined":   {"", "", "partial"},
		"staged, message refused":   {"", "git add a.txt", "message"},
		"hook failed":               {formatter, "exit 1", ""},
		"hook passed a second time": {"", "[ -e .git/once ] || { touch .git/once; exit 1; }", "cancel"},
		"hook stopped":              {formatter, "", "stop"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			switch c.ending {
			case "message":
				s.Repo.Hook("commit-msg", "exit 1")
			case "partial":
				s.Repo.Git("add", "a.txt")
				s.Repo.Write("a.txt", "alpha\nmore\n")
			}
			if hook := s.saveDuringHook(c.first, c.then); c.ending == "stop" {
				s.pi.Abort()
			} else {
				hook.release()
				s.pi.AwaitSettled()
				s.pi.Type("/herald cancel")
			}
			s.pi.AwaitNotify("a.txt also changed while the hooks ran")
			s.wantText(s.read("a.txt"), "alpha\nmine\n")
		})
	}
}

func TestAFileFirstEditedWhileTheModelThinksIsListedAsStaying(t *testing.T) {
	s := newStory(t)
	s.say("/herald commit", func(r testkit.Request) testkit.Reply {
		s.Repo.Write("README.md", "mine\n")
		return plan("a", "b")(r)
	})
	s.wantText(s.proposal().text, "uncommitted", "README.md")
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
