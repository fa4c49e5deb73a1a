package prflow_test

import (
	"fmt"
	"testing"

	"docket/cmd/internal/testkit"
)

func TestHooksThatReformat(t *testing.T) {
	const reformat = "grep -q helo greeting.txt || exit 0; echo hello > greeting.txt; "
	for name, hook := range map[string]string{"and stage": reformat + "git add greeting.txt", "and fail": reformat + "exit 1"} {
		t.Run(name, func(t *testing.T) {
			s := onGitHub(t)
			s.Repo.Hook("pre-commit", hook)
			s.draft()
			s.equal("greeting", s.Repo.Git("show", s.request().Head+":greeting.txt"), "hello")
			s.equal("status", s.Repo.Status(), "")
		})
	}
}

func TestASaveDuringAHookStaysOut(t *testing.T) {
	for name, c := range map[string]struct{ file, then string }{
		"that fails":            {"greeting.txt", "exit 1"},
		"that stages the file":  {"greeting.txt", "git add greeting.txt"},
		"that stages all files": {"README.md", "git add --update"},
	} {
		t.Run(name, func(t *testing.T) {
			s := onGitHub(t)
			s.draft()
			editor := s.Repo.Path("../editor")
			s.WriteFile(editor, "echo private >> "+c.file)
			s.Repo.Hook("pre-commit", fmt.Sprintf("[ -f %[1]q ] || exit 0; sh %[1]q; rm %[1]q; %s", editor, c.then))
			s.say(write("greeting.txt", "hello\n"), flow("publish"))
			s.contains(s.succeeded("pr_flow"), "a hook or the user changed "+c.file)
			s.equal("greeting", s.Repo.Git("show", s.request().Head+":greeting.txt"), "hello")
			s.equal("commits with the save", s.Repo.Git("log", "--all", "--format=%s", "-Sprivate"), "")
			s.contains(s.Repo.Git("diff"), "+private")
		})
	}
}

func TestASaveDuringAHookStaysOutOfAFileJustClaimed(t *testing.T) {
	for _, then := range []string{"exit 1", "git add README.md"} {
		t.Run(then, func(t *testing.T) {
			s := onGitHub(t)
			s.draft()
			editor := s.Repo.Path("../editor")
			s.WriteFile(editor, "echo private >> README.md")
			s.Repo.Script("../generate", "echo generated >> README.md")
			s.Repo.Hook("pre-commit", fmt.Sprintf("[ -f %[1]q ] || exit 0; sh %[1]q; rm %[1]q; %s", editor, then))
			s.say(testkit.Bash("../generate"), publishing("files", "README.md"))
			s.contains(s.Repo.Git("show", s.request().Head+":README.md"), "generated")
			s.equal("commits with the save", s.Repo.Git("log", "--all", "--format=%s", "-Sprivate"), "")
			s.contains(s.Repo.Git("diff"), "+private")
		})
	}
}

func TestAHookThatStampsEachCommitDoesNotStallTheFlow(t *testing.T) {
	s := onGitHub(t)
	s.draft("--review-minutes", "0", "--wait-for-checks", "off")
	s.Repo.Script("../tool", "echo stamped >> stamp.txt; git add stamp.txt")
	s.Repo.Hook("pre-commit", "../tool")
	s.say(write("greeting.txt", "hello\n"), flow("publish"), publishing("files", "stamp.txt"))
	s.equal("greeting", s.Repo.Git("show", s.request().Head+":greeting.txt"), "hello")
	s.contains(s.Repo.Git("show", s.request().Head+":stamp.txt"), "stamped")
	s.say(publishing("leave", "stamp.txt"), flow("ready"))
	s.awaitMerge()
}

func TestWhatAHookGeneratesIsCommittedOnceTheAgentClaimsIt(t *testing.T) {
	for name, c := range map[string]struct{ file, script, want string }{
		"a new file":       {"made.txt", "echo made > made.txt; git add made.txt", "made"},
		"a fix, staged":    {"greeting.txt", "echo fixed > greeting.txt; git add greeting.txt", "fixed"},
		"a fix, and fails": {"greeting.txt", "grep -q fixed greeting.txt || { echo fixed > greeting.txt; exit 1; }", "fixed"},
	} {
		t.Run(name, func(t *testing.T) {
			s := onGitHub(t)
			s.draft()
			s.Repo.Script("../tool", c.script)
			s.Repo.Hook("pre-commit", "../tool")
			s.say(write("greeting.txt", "hello\n"), flow("publish"))
			s.contains(s.pi.AwaitTool("pr_flow").Text, "a hook or the user changed "+c.file)
			s.say(publishing("files", c.file))
			s.contains(s.Repo.Git("show", s.request().Head+":"+c.file), c.want)
			s.equal("status", s.Repo.Status(), "")
		})
	}
}

func TestAHookCannotSweepInEarlierEdits(t *testing.T) {
	s := onGitHub(t)
	s.Repo.Write("notes.txt", "mine\n")
	s.Repo.Hook("pre-commit", "git add -A")
	s.draft()
	s.contains(s.succeeded("write"), "would bring notes.txt into the commit")
	s.equal("requests", len(s.forge.Requests()), 0)
}

func TestAHookCannotSweepInUnclearChanges(t *testing.T) {
	s := onGitHub(t)
	s.draft()
	s.Repo.Script("../generate", "echo whose >> README.md")
	s.Repo.Hook("pre-commit", "sed -i.bak 's/ *$//' greeting.txt; rm greeting.txt.bak; git add --update")
	s.say(testkit.Bash("../generate"), write("greeting.txt", "hello  \n"), flow("publish"))
	s.contains(s.pi.AwaitTool("pr_flow").Text, "would bring in README.md")
	s.equal("commits with it", s.Repo.Git("log", "--all", "--format=%s", "-Swhose"), "")
}
