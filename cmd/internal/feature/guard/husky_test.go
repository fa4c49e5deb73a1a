package guard_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/forge/local/gitcli"
	"docket/forge/local/gittest"
)

// withHusky installs husky and lint-staged, with a Node that has git in its folder,
// as a system's does. lint-staged puts that folder first on the PATH.
func withHusky(t *testing.T, w *testkit.World, git string) {
	tools, node := t.TempDir(), filepath.Join(testkit.Root(), "testdata", "pi", "node_modules", "node", "bin", "node")
	if os.Link(node, tools+"/node") != nil { // It is on another file system.
		w.Run(w.Command("cp", node, tools))
	}
	modules := testkit.NodeModules(t, filepath.Join(testkit.Root(), "testdata", "hooks"))
	for name, target := range map[string]string{tools + "/git": git, w.Repo.Path("node_modules"): modules} {
		if err := os.Symlink(target, name); err != nil {
			t.Fatal(err)
		}
	}
	w.Env = append(w.Env, "PATH="+tools+":"+variable(w, "PATH"))
	w.Repo.Write(".gitignore", "node_modules\n")
	w.Repo.Write(".lintstagedrc.json", `{"*.txt": "./format", "*.release": "./release"}`)
	w.Repo.Script("format", `for file; do text=$(tr a-z A-Z < "$file"); echo "$text" > "$file"; done`)
	w.Repo.Script("release", "git commit -qnm release; git push -q origin topic; true")
	w.Repo.Write(".husky/pre-commit", "lint-staged\n")
	w.Repo.Write(".husky/post-commit", `test ! -e .git/publish || git push -q origin topic`)
	w.Repo.Commit("Add hooks")
	if result := w.Run(w.Command("sh", "-c", "node_modules/.bin/husky")); result.Status != 0 {
		t.Fatal(result)
	}
}

func TestHuskyAndLintStaged(t *testing.T) {
	gittest.Long(t)
	eachGit(t, func(t *testing.T, git string) {
		w, origin := withRemote(testkit.New(t), git)
		withHusky(t, w, git)
		pi := w.Start()

		// Stashing, formatting and staging are part of the commit. The push is not.
		wantText(t, asks(t, w, pi, "echo text > a.txt && touch .git/publish && git add a.txt && git commit -qm Add", once, block),
			"makes a commit", "pushes topic to origin", "post-commit script failed")
		wantText(t, w.Repo.Git("show", "HEAD:a.txt"), "TEXT")
		wantBranches(t, origin, "main")

		w.Repo.Remove(".git/publish")
		const task = "echo 1 > v1.release && git add v1.release && node_modules/.bin/lint-staged --no-stash"
		if before := w.Repo.Head(); (gitcli.Git{Program: git}).RunsConfiguredHooks(t.Context()) {
			wantText(t, asks(t, w, pi, task, block, block), "makes a commit", "v1.release", "pushes topic to origin")
			wantText(t, w.Repo.Head(), before)
			wantBranches(t, origin, "main")
		} else {
			wantText(t, asks(t, w, pi, task, block), "pushes topic to origin")
			wantBranches(t, origin, "main")
			wantUndoable(t, w, pi, before)
		}
	})
}

// wantUndoable follows the advice that comes with a commit that git could not stop.
func wantUndoable(t *testing.T, w *testkit.World, pi *testkit.Pi, before string) {
	t.Helper()
	wantText(t, string(w.AwaitEvent("journal.unpermitted", 1).Data), w.Repo.Head())
	advice := regexp.MustCompile("`docket (undo .*)`").FindStringSubmatch(pi.AwaitNotify("`docket undo").Text)[1]
	if undone := w.Docket(strings.Fields(advice)...); w.Repo.Head() != before {
		t.Errorf("the commit is still there: %+v", undone)
	}
}
