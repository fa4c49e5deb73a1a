package git_test

import (
	"os"
	"path/filepath"
	"testing"

	"docket/domain"
	"docket/domain/step"
)

func TestPathsAsAModelInASubfolderWritesThem(t *testing.T) {
	f := started(t)
	f.Write("gone/deep/x", "x\n")
	f.Commit("More")
	f.Remove("gone")
	for _, name := range []string{"a", "sub/a", "sub/b", "sub/c"} {
		f.Write(name, "edited "+name+"\n")
	}
	link := filepath.Join(t.TempDir(), "link")
	check(t, os.Symlink(f.Dir, link))
	f.repo = open(t, link+"/sub")
	for given, want := range map[string]domain.Path{
		"a": "a", "b": "sub/b", "./c": "sub/c", "../a": "a", "sub/": "sub/a", link: "a", link + "/sub/": "sub/a", link + "/gone/deep/x": "gone/deep/x",
	} {
		equal(t, f.plan(draft(domain.Path(given))).Commits[0].Files[0].Path, want)
	}
	equal(t, f.plan(hunks("--- /dev/null\n+++ b/c\n@@ -0,0 +1 @@\n+edited sub/c\n")).Commits[0].Files[0].Path, "sub/c")
	refused(t, f.planError(draft("")), "outside-repository")
	refused(t, f.planError(draft("../../a")), "outside-repository")
}

func TestABranchThatGitCouldNotCreateIsRefusedBeforeApproval(t *testing.T) {
	f := started(t)
	f.Git("branch", "fix/typo")
	f.Write("a", "edited\n")
	for name, code := range map[string]string{"fix": "branch-exists", "main/next": "branch-exists", "refs/heads/next": "bad-branch", "fix/other": ""} {
		_, err := f.repo.Plan(t.Context(), []step.Draft{draft("a")}, name)
		equal(t, domain.RefusalCode(err), code)
	}
}
