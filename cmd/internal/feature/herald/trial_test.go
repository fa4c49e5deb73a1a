package herald_test

import (
	"os"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/forge/local/gittest"
)

// formatter notes each run, and stamps the staged files, so that a second run over one shows.
const formatter = `echo $(git diff --cached --name-only) >>.git/ran
for file in $(git diff --cached --name-only); do echo formatted >>"$file"; git add "$file"; done`

func (s *story) read(name string) string {
	text, _ := os.ReadFile(s.Repo.Path(name))
	return string(text)
}

func (s *story) wantFile(name, want string) {
	s.t.Helper()
	if got := s.read(name); got != want {
		s.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func write(name, content string) testkit.Turn {
	return testkit.Call("write", args{"path": name, "content": content})
}

func TestOneYesCommitsWhatTheHooksMade(t *testing.T) {
	s := newStory(t)
	s.Repo.Hook("pre-commit", formatter+"\necho '[STARTED] lint'; echo 'warning: b is short'")
	s.Repo.Hook("commit-msg", `printf '\nChange-Id: I1\n' >>"$1"`)
	shown := s.offer()
	s.wantText(shown.text, "They edited `a.txt, b.txt`", "warning: b is short", "Change-Id: I1", "A  a.txt  +2 -0  (yours)")
	s.wantText(shown.expanded, "```diff", "+alpha\n+formatted", "git commit-tree", "[STARTED] lint")
	if strings.Contains(shown.text, "commit-tree") || strings.Contains(shown.text, "STARTED") || s.Repo.Git("for-each-ref", "--format=%(refname)") != "refs/heads/main" {
		t.Errorf("a ref was left, or the proposal is cluttered:\n%s", shown.text)
	}
	s.wantText(s.Docket("show", shown.id).Stdout, "+formatted", "git commit-tree")
	s.wantCommits()

	s.yes()
	s.wantCommits("Add a", "Add b")
	s.wantFile(".git/ran", "a.txt\nb.txt\n")
	s.wantModelCalls(1)
	if got := s.Repo.Git("show", "HEAD:a.txt", "HEAD:b.txt") + s.Repo.Status(); got != "alpha\nformatted\nbeta\nformatted" {
		t.Errorf("the commits and the status are %q", got)
	}
}

func TestTheModelMendsAMessageUnseen(t *testing.T) {
	for _, branch := range []string{"", "topic"} {
		t.Run("new branch "+branch, func(t *testing.T) {
			s := newStory(t)
			s.Repo.Hook("pre-commit", `tr a-z A-Z <a.txt >.git/a && cp .git/a a.txt && git add a.txt`)
			s.Repo.Hook("commit-msg", `grep -q '^feat: ' "$1" || { echo 'type may not be empty'; exit 1; }`)
			titled := func(message string) testkit.Turn {
				return testkit.Call("herald_propose_commits", args{"branch": branch, "commits": []args{{"message": message, "files": []string{"a.txt"}}}})
			}
			s.say("commit this", titled("Add a"), func(r testkit.Request) testkit.Reply {
				s.wantText(r.Last(), "commit-msg", "type may not be empty")
				s.wantFile("a.txt", "alpha\n")
				return titled("feat: add a")(r)
			})
			s.wantText(s.proposal().text, "feat: add a", "They edited `a.txt`")
			s.yes()
			s.wantCommits("feat: add a")
		})
	}
}

func TestAHookThatGuardsTheOldBranchRunsAfterTheYes(t *testing.T) {
	s := newStory(t)
	s.Repo.Hook("pre-commit", `test "$(git branch --show-current)" != main`)
	s.say("commit this", testkit.Call("herald_propose_commits", args{"branch": "topic", "commits": []args{{"message": "Add a", "files": []string{"a.txt"}}}}))
	s.wantText(s.proposal().text, "after your yes")
	s.yes()
	s.wantCommits("Add a")
}

func TestAFormatterThatFailsForItsOwnEditsTakesOneYes(t *testing.T) {
	s := newStory(t)
	s.Repo.Hook("pre-commit", `grep -q ALPHA a.txt || { echo ALPHA >a.txt; echo 'files were modified by this hook'; exit 1; }`)
	s.offer()
	s.yes()
	s.wantCommits("Add a", "Add b")
	s.wantText(s.Repo.Git("show", "HEAD~:a.txt"), "ALPHA")
}

func TestDecliningUndoesTheHooksEdits(t *testing.T) {
	for name, decline := range map[string]func(s *story, id string){
		"no":     func(s *story, _ string) { s.say("no") },
		"denial": func(s *story, id string) { s.say("lieber nicht", report(id, "denial")) },
		"cancel": func(s *story, _ string) { s.pi.Type("/herald cancel") },
		"other work": func(s *story, _ string) {
			s.say("read a", testkit.Bash("cat a.txt"))
			if seen := s.pi.AwaitTool("bash").Text; strings.Contains(seen, "formatted") {
				s.t.Errorf("the model read %q", seen)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			s.Repo.Hook("pre-commit", formatter)
			decline(s, s.offer().id)
			s.pi.AwaitMessage("undid the hooks' edits to `a.txt, b.txt`")
			s.wantFile("a.txt", "alpha\n")
			s.wantFile("b.txt", "beta\n")
			s.wantCommits()
		})
	}
}

func TestARevisionFormatsOnlyWhatItKeeps(t *testing.T) {
	s := newStory(t)
	s.Repo.Hook("pre-commit", formatter)
	s.offer()
	s.say("only a", plan("a"))
	s.yes()
	s.wantFile("a.txt", "alpha\nformatted\n")
	s.wantFile("b.txt", "beta\n")
}

func TestWhatTheUserSavesDuringASlowHookIsNotUndone(t *testing.T) {
	s := newStory(t)
	hook := s.trap("pre-commit", "echo checking types && echo formatted >>a.txt && git add a.txt")
	s.start()
	s.Model.Script(plan("a"))
	s.pi.Type("commit this")
	hook.sprung()
	s.pi.Await("the hook's output", testkit.Showing("status", "pre-commit hook · checking types"))
	s.Repo.Write("README.md", "mine\n")
	hook.release()
	s.pi.AwaitSettled()
	s.pi.Type("/herald cancel")
	s.pi.AwaitNotify("README.md also changed while the hooks ran")
	s.wantFile("README.md", "mine\n")
	s.wantFile("a.txt", "alpha\n")
}

func TestHooksThatTheAgentHasChangedWaitForTheYes(t *testing.T) {
	gittest.Long(t)
	for name, change := range map[string]testkit.Turn{
		"the hook":                 testkit.Bash("echo true >>.git/hooks/pre-commit"),
		"another hook":             testkit.Bash("cp .git/hooks/pre-commit .git/hooks/commit-msg"),
		"a script that it runs":    write("tools/check", "#!/bin/sh\necho ran >.git/ran\n"),
		"what that script loads":   write("tools/lib.inc", "true\n"),
		"a script of the package":  write("tools/lint.js", "// new\n"),
		"a nested configuration":   write("web/eslint.config.mjs", "export default [];\n"),
		"a setting of git's":       testkit.Bash("printf '[alias]\\nlint = status\\n' >>.git/config"),
		"the hook, by a file tool": write(".git/hooks/pre-commit", "#!/bin/sh\necho ran >.git/ran\n"),
		"a linked hook":            write("tools/message", "#!/bin/sh\n\n"),
		"an installed tool":        write("node_modules/prettier/index.js", "\n"),
		"only a source":            write("src/hooks/main.js", "// new\n"),
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			s.Repo.Write("tools/lib.inc", "echo ran >.git/ran\n")
			s.Repo.Script("tools/check", `. "$(dirname "$0")/lib.inc"; echo ran >.git/ran # npm run lint`)
			s.Repo.Write("package.json", `{"main": "src/hooks/main.js", "scripts": {"lint": "node tools/lint.js", "start": "node src/hooks/main.js"}}`)
			s.Repo.Write("tools/lint.js", "\n")
			s.Repo.Write("src/hooks/main.js", "\n")
			s.Repo.Hook("pre-commit", "tools/check")
			s.Repo.Script("tools/message", "true")
			if err := os.Symlink("../../tools/message", s.Repo.Path(".git/hooks/prepare-commit-msg")); err != nil {
				t.Fatal(err)
			}
			s.say("change it", change)
			shown := s.offer()
			if name == "only a source" {
				s.wantFile(".git/ran", "ran\n")
				return
			}
			s.wantText(shown.text, "The hooks run after your yes", "the agent may have changed")
			s.wantFile(".git/ran", "")
			s.yes()
			s.wantFile(".git/ran", "ran\n")
		})
	}
}

func TestAChangedHookIsRememberedAfterARestart(t *testing.T) {
	s := newStory(t)
	s.say("add a hook", testkit.Bash(`printf '#!/bin/sh\necho ran >.git/ran' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`))
	session := s.pi.State().SessionFile
	s.pi.Crash()
	s.start("--session", session)
	s.wantText(s.offer().text, "may have changed .git/hooks/pre-commit")
	s.wantFile(".git/ran", "")
}

func TestAnEarlierSessionsHookWaitsUntilItHasHadAYes(t *testing.T) {
	s := newStory(t)
	s.say("add a hook", testkit.Bash(`printf '#!/bin/sh\necho ran >>.git/ran' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`))
	s.pi.Quit()
	s.start()
	s.say("commit this", plan("a"))
	s.wantText(s.proposal().text, "may have changed .git/hooks/pre-commit")
	s.wantFile(".git/ran", "")
	s.yes()
	s.pi.Quit()
	s.start()
	s.say("commit this", plan("b"))
	s.wantFile(".git/ran", "ran\nran\n")
}

func TestTheUsersOwnChangeToAHookIsTried(t *testing.T) {
	s := newStory(t)
	s.say("write", write("a.txt", "agent\n"))
	s.Repo.Hook("pre-commit", formatter)
	s.wantText(s.offer().text, "They edited `a.txt, b.txt`")
}

func TestTypingSaysThatItWithdrawsTheRestWhoseEditsAreUndone(t *testing.T) {
	s := newStory(t)
	hook := s.trap("post-commit", "true")
	s.Repo.Hook("pre-commit", formatter)
	s.offer()
	s.pi.Type("yes")
	hook.sprung()
	s.say("what time is it")
	s.pi.AwaitNotify("withdrew your approval, so 1 remaining step will not run")
	hook.release()
	s.wantText(s.pi.AwaitMessage("You replied").Text, "not run", "withdrew your approval")
	s.pi.AwaitMessage("undid the hooks' edits to `b.txt`")
	s.wantCommits("Add a")
	s.wantFile("a.txt", "alpha\nformatted\n")
	s.wantFile("b.txt", "beta\n")
}
