package step_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"docket/domain/step"
)

func TestCommandsAsShown(t *testing.T) {
	tree, id := strings.Repeat("7", 40), strings.Repeat("c", 40)
	hooks := []string{step.PreCommit, step.CommitMsg, step.PostCommit}
	for _, c := range []struct {
		act  interface{ Commands() []string }
		want string
	}{
		{step.Commit{Number: 1, Branch: "main", Tree: tree, Message: "Start\n\nWhy."}, `
git commit-tree 7777777777
git update-ref -m 'commit: Start' refs/heads/main <commit 1> ''`},
		{step.Commit{Number: 2, Branch: "<a>", Follows: true, Tree: tree, Sign: true, Message: "It's \x1b[2J\u202e"}, `
git commit-tree 7777777777 -p <commit 1> -S
git update-ref -m $'commit: It\'s \x1b[2J\u202e' 'refs/heads/<a>' <commit 2> <commit 1>`},
		{step.Commit{Number: 1, Branch: "fix", NewBranch: true, Parent: id, Tree: tree, Hooks: hooks, Message: "Fix"}, `
git switch --no-track --create fix
git hook run --ignore-missing pre-commit
git hook run --ignore-missing commit-msg -- <message file>
git commit-tree 7777777777 -p cccccccccc
git update-ref -m 'commit: Fix' refs/heads/fix <commit 1> cccccccccc
git hook run --ignore-missing post-commit`},
		{step.Push{Remote: "origin", URLs: []string{"example.com:a/b"}, Branch: "fix", Commit: id, Hook: true, Track: true}, `
git hook run --ignore-missing --to-stdin <refs file> pre-push -- origin example.com:a/b
git push --porcelain --no-follow-tags --recurse-submodules=check <lease: only as a new branch> -- origin cccccccccc:refs/heads/fix
git config branch.fix.remote origin
git config branch.fix.merge refs/heads/fix`},
	} {
		if diff := cmp.Diff(strings.Split(c.want, "\n")[1:], c.act.Commands()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestFlag(t *testing.T) {
	for want, files := range map[string][]step.File{
		"looks like a secret":     {{Path: ".env"}, {Path: "app/.ENV.local"}, {Path: "id_rsa"}, {Path: "tls/server.key", Status: "M"}, {Path: ".kube/config"}},
		"looks like build output": {{Path: "web/node_modules/x/index.js"}, {Path: "main.o"}, {Path: ".DS_Store"}},
		"large binary":            {{Path: "film.mp4", Binary: true, Size: 2 << 20}},
		"large file":              {{Path: "dump.sql", Size: 20 << 20}},
		"": {
			{Path: ".env.example"}, {Path: "id_rsa.pub"}, {Path: ".env", Status: "D"}, {Path: "secrets.go"}, {Path: "scripts/build"},
			{Path: "build/Dockerfile", Status: "M"}, {Path: "icon.png", Binary: true, Size: 900},
		},
	} {
		for _, file := range files {
			if got := file.Flag(); got != want {
				t.Errorf("%s: got %q, want %q", file.Path, got, want)
			}
		}
	}
}

func TestAddedTrailers(t *testing.T) {
	for _, c := range []struct {
		approved, final string
		only            bool
	}{
		{"fix: it", "fix: it", true},
		{"fix: it", "fix: it\n\nChange-Id: I1", true},
		{"Fix\n\nSigned-off-by: A", "Fix\n\nChange-Id: I1\nSigned-off-by: A", true},
		{"Fix\n\nWhy.", "Fix\n\nWhy.\n\nChange-Id: I1\nRefs: 2", true},
		{"Fix", "Fix\nChange-Id: I1", false},
		{"Fix", "T-1: Fix\n\nChange-Id: I1", false},
		{"Fix", "Fix\n\nSee this: a sentence", false},
		{"Fix\n\nRefs: 1", "Fix\n\nRefs: 2", false},
		{"Fix\n\nWhy.", "Fix", false},
	} {
		if _, only := step.AddedTrailers(c.approved, c.final); only != c.only {
			t.Errorf("%q to %q: got %v", c.approved, c.final, only)
		}
	}
}
