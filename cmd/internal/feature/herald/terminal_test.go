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
