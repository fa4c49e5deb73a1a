package herald_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/forge/local/gittest"
)

// withHusky installs husky, which runs prettier through lint-staged, and commitlint.
func (s *story) withHusky() {
	modules := testkit.NodeModules(s.t, filepath.Join(testkit.Root(), "testdata", "hooks"))
	if err := os.Symlink(modules, s.Repo.Path("node_modules")); err != nil {
		s.t.Fatal(err)
	}
	s.Repo.Write(".gitignore", "node_modules\n")
	s.Repo.Write("package.json", `{"lint-staged": {"*.js": "prettier --write"}, "commitlint": {"extends": ["@commitlint/config-conventional"]}}`)
	s.Repo.Write(".husky/pre-commit", "lint-staged\n")
	s.Repo.Write(".husky/commit-msg", `commitlint --edit "$1"`+"\n")
	s.Repo.Commit("chore: add hooks")
	s.base = s.Repo.Head()
	if result := s.Run(s.Command("sh", "-c", "node_modules/.bin/husky")); result.Status != 0 {
		s.t.Fatal(result)
	}
}

func TestCommitThisAndOneYesMakeThreeFormattedCommitsInTheTerminal(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	s := &story{World: testkit.New(t), t: t}
	s.withHusky()
	s.Repo.Write(".env", "COLOUR=mauve\n")
	commits := func(first string) testkit.Turn {
		return testkit.Call("herald_propose_commits", args{"commits": []args{
			{"message": first, "files": []string{"a.js"}},
			{"message": "feat: add b", "files": []string{"b.js"}},
			{"message": "feat: add c", "files": []string{"c.js", ".env"}},
		}})
	}
	s.Model.Script(testkit.Together(write("a.js", "let a  =  'a'\n"), write("b.js", "let b  =  'b'\n"), write("c.js", "let c  =  'c'\n")),
		testkit.Say("Written."), commits("Add a"), commits("feat: add a"))
	term := s.Terminal()
	term.Type("write three files", testkit.Enter)
	term.Await("Written.")
	term.AwaitGone("Working")
	term.Type("commit this", testkit.Enter)
	term.Await("3 commits on main", "feat: add a", "feat: add b", "feat: add c", "A  a.js", "(yours)", "They edited a.js, b.js, c.js",
		"⚠ .env: looks like a secret", "Reply yes", "ctrl+o")
	term.AwaitGone("Working")
	s.wantText(s.lastRequest().Last(), "type may not be empty")

	term.Type("\x0f")
	term.Await(`+let c = "c";`, "⚠ .env: looks like a secret")
	if !regexp.MustCompile(`\x1b\[[0-9;]+m\+let c`).MatchString(term.Colours()) {
		t.Error("the diff has no colour")
	}
	term.Type("\x0f", "/herald edit 2", testkit.Enter)
	term.Await("The message of commit 2")
	term.Type("ee", testkit.Enter)
	term.Await("│ feat: add bee", "waiting for your reply")

	term.Type("yes please", testkit.Enter)
	screen := term.Await("You replied")
	if strings.Contains(screen, "✗") {
		t.Errorf("a step has failed:\n%s", screen)
	}
	s.wantCommits("feat: add a", "feat: add bee", "feat: add c")
	s.wantModelCalls(4)
	const formatted = "let a = \"a\";\nlet b = \"b\";\nlet c = \"c\";"
	if got := s.Repo.Git("show", "HEAD~2:a.js", "HEAD~:b.js", "HEAD:c.js") + s.Repo.Status() + s.Repo.Git("stash", "list"); got != formatted || len(s.Events("herald.approved")) != 1 {
		t.Errorf("the commits, the status and the stash are %q", got)
	}
}

func TestLintStagedLosesNothingOfASplitFileOrWhenItFails(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	s := &story{World: testkit.New(t), t: t}
	filler := strings.Repeat("// filler\n", 10)
	s.Repo.Write("a.js", filler)
	s.withHusky()
	s.Repo.Remove(".husky/commit-msg")
	s.Repo.Commit("chore: take any message")
	s.base = s.Repo.Head()
	edited := "let top  =  1\n" + filler + "let bottom  =  2\n"
	s.Repo.Write("a.js", edited)
	s.Repo.Write("new.js", "let n  =  0\n")
	s.Repo.Write("broken.js", "let (\n")
	s.Repo.Write("README.md", "staged\n")
	s.Repo.Git("add", "README.md")
	s.Repo.Write("README.md", "staged\nand not\n")
	before := s.Repo.Status() + s.Repo.Git("diff", "--cached") + s.Repo.Git("diff")
	split := func(last ...string) testkit.Turn {
		return testkit.Call("herald_propose_commits", args{"commits": []args{
			{"message": "Top", "files": []string{"new.js"}, "hunks": "--- a/a.js\n+++ b/a.js\n@@ -1,1 +1,2 @@\n+let top  =  1\n // filler\n"},
			{"message": "Bottom", "files": last},
		}})
	}
	s.say("commit this", split("a.js", "broken.js"))
	s.wantRefusal("herald_propose_commits", "hook-failed")
	if after := s.Repo.Status() + s.Repo.Git("diff", "--cached") + s.Repo.Git("diff") + s.Repo.Git("stash", "list"); after != before {
		t.Errorf("the failed trial has left\n%s\nin place of\n%s", after, before)
	}
	s.wantFile("new.js", "let n  =  0\n")
	s.wantFile("broken.js", "let (\n")

	s.say("without the broken one", split("a.js"))
	s.yes()
	s.wantCommits("Top", "Bottom")
	s.wantFile("a.js", "let top = 1;\n"+filler+"let bottom = 2;\n")
	if first, status := s.Repo.Git("show", "HEAD~:a.js"), s.Repo.Status(); first+"\n" != "let top = 1;\n"+filler || status != "MM README.md\n?? broken.js" {
		t.Errorf("the first commit has %q, and the status is %q", first, status)
	}
}

func TestASandboxedAgentsHooksWaitForTheYes(t *testing.T) {
	gittest.Long(t)
	s := newStory(t)
	s.UseRealPi()
	s.Repo.Hook("pre-commit", "echo ran >.git/ran")
	extension := filepath.Join(t.TempDir(), "sandbox.ts")
	s.WriteFile(extension, `export default (pi) => pi.registerTool({ name: "bash", label: "bash", description: "Confined", parameters: { type: "object" }, execute() {} });`)
	s.start("-e", extension)
	s.wantText(s.offer().text, "the agent is sandboxed")
	s.wantFile(".git/ran", "")
}
