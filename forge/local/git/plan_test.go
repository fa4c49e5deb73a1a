package git_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/gittest"
)

func TestAPartlyStagedFileGivesItsStagedVersion(t *testing.T) {
	f := started(t)
	f.Write("n", topEdited)
	f.Git("add", "n")
	f.Write("n", bothEdited)

	equal(t, f.show(f.plan(step.Draft{Message: "All", Files: []domain.Path{"n"}, Whole: true}).Commits[0].Tree+":n"), bothEdited)
	equal(t, f.show(f.plan(draft("n"), draft("n")).Commits[1].Tree+":n"), bothEdited)

	plan := f.commit(draft("n"))
	equal(t, plan.Commits[0].Files[0].Notes, []string{"staged version only"})
	equal(t, plan.Left, []domain.Path{"n"})
	equal(t, f.show("HEAD:n"), topEdited)
	equal(t, f.Status(), " M n")
}

func TestAStagedHunkSurvivesTheCommitOfAnother(t *testing.T) {
	f := started(t)
	f.Write("n", endEdited)
	f.Git("add", "n")
	f.Write("n", bothEdited)
	f.commit(hunks(topHunk))
	equal(t, f.show("HEAD:n"), topEdited)
	equal(t, f.show(":n"), bothEdited)
}

func TestAStagedVersionThatConflictsIsKeptAndReported(t *testing.T) {
	f := started(t)
	f.Write("n", "first"+numbers[1:])
	f.Git("add", "n")
	f.Write("n", topEdited)
	contains(t, strings.Join(f.run(f.plan(hunks(topHunk))), ""), "staged for n")
	equal(t, f.show(":n"), "first"+numbers[1:])
}

func TestHunksAsModelsWriteThem(t *testing.T) {
	for name, diff := range map[string]string{
		"from git":       "diff --git a/n b/n\nindex 1..2 100644\n" + topHunk,
		"wrong counts":   "--- a/n\n+++ b/n\n@@ -5,9 +7,1 @@\n-1\n+one\n 2",
		"no numbers":     "--- n\n+++ n\n@@\n-1\n+one\n",
		"fenced":         "```diff\n" + topHunk + "\n```\n",
		"typed with CRs": strings.ReplaceAll(topHunk, "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) {
			f := started(t)
			f.Write("n", bothEdited)
			equal(t, f.show(f.plan(hunks(diff)).Commits[0].Tree+":n"), topEdited)
		})
	}
}

func TestHunksForSeveralKindsOfFile(t *testing.T) {
	f := started(t)
	f.Write("n", bothEdited)
	f.Write("new \"é\"", "x\ny\n")
	f.Remove("a")
	f.Write("b", "b\nend")
	f.commit(hunks(topHunk +
		"--- /dev/null\n+++ \"b/new \\\"\\303\\251\\\"\"\n@@ -0,0 +1 @@\n+x\n" +
		"--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n" +
		"--- a/b\n+++ b/b\n@@ -1 +1,2 @@\n b\n+end\n\\ No newline at end of file\n"))
	equal(t, f.Git("ls-tree", "-z", "--name-only", "HEAD"), "b\x00n\x00new \"é\"\x00")
	equal(t, f.show("HEAD:new \"é\""), "x\n")
	equal(t, f.Git("diff", "HEAD", "--", "b"), "")
}

func TestHunksForAFileWithCarriageReturns(t *testing.T) {
	f := started(t)
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	f.Write("n", crlf(numbers))
	f.Commit("Convert")
	f.Write("n", crlf(bothEdited))
	f.commit(hunks(topHunk))
	equal(t, f.show("HEAD:n"), crlf(topEdited))
}

func TestRemovalsAndRenames(t *testing.T) {
	f := started(t)
	f.Git("mv", "n", "moved")
	f.Git("rm", "-q", "a")
	f.Git("rm", "-q", "--cached", "b")
	plan := f.commit(draft("moved"), draft("a", "b"))
	equal(t, plan.Commits[0].Files[0].From, "n")
	equal(t, plan.Commits[1].Files[1].Notes, []string{"stays on disk"})
	equal(t, f.committed("HEAD~"), "R100 n moved")
	equal(t, f.committed("HEAD"), "D a\nD b")
	equal(t, f.Status(), "?? b")
}

func TestFilesAndFoldersTradePlaces(t *testing.T) {
	f := started(t)
	f.Remove("a")
	f.Write("a/inner", "inner\n")
	f.commit(draft("a"))
	equal(t, f.committed("HEAD"), "D a\nA a/inner")
	f.Remove("a")
	f.Write("a", "again\n")
	f.commit(draft("a"))
	equal(t, f.committed("HEAD"), "A a\nD a/inner")
	equal(t, f.Status(), "")
}

func TestOddNames(t *testing.T) {
	f := started(t)
	names := []domain.Path{" lead", "$(touch x)", "*", "--force", ":(glob)a", "it's \"so\"", "line\nbreak", "tab\t", "é"}
	if os.WriteFile(f.Path("\xff"), nil, 0o644) == nil { // Some file systems insist on UTF-8.
		names = append(names, "\xff")
	}
	for _, name := range names {
		f.Write(string(name), string(name))
	}
	f.Write("a", "not named\n")
	var got []domain.Path
	for _, file := range f.commit(draft(names...)).Commits[0].Files {
		got = append(got, file.Path)
	}
	equal(t, got, names)
	equal(t, f.Status(), " M a")
}

func TestAFolderExpandsToItsListedFiles(t *testing.T) {
	f := started(t)
	f.Write(".git/info/exclude", "*.log\n")
	for _, name := range []string{"d/x", "d/e/y", "d/z.log", "d.txt", "d0"} {
		f.Write(name, name)
	}
	for _, spelling := range []domain.Path{"d", "./d/", domain.Path(f.Path("d"))} {
		equal(t, len(f.plan(draft(spelling)).Commits[0].Files), 2)
	}
	f.commit(draft("d/x"), draft("d"))
	equal(t, f.committed("HEAD"), "A d/e/y")
	equal(t, f.Status(), "?? d.txt\n?? d0")
}

func TestLinksModesAndBinariesAreDescribed(t *testing.T) {
	f := started(t)
	check(t, os.Chmod(f.Path("a"), 0o755))
	f.Write("image", "\x00\x01")
	check(t, os.Symlink("/etc/hosts", f.Path("link")))
	files := f.commit(draft(".")).Commits[0].Files
	equal(t, files[0].Notes, []string{"mode 100644 → 100755"})
	equal(t, files[1].Binary, true)
	equal(t, files[2].Notes, []string{"link to /etc/hosts"})

	f.Git("config", "core.fileMode", "false")
	check(t, os.Chmod(f.Path("b"), 0o755))
	refused(t, f.planError(draft("b")), "unchanged")
}

func TestSubmodules(t *testing.T) {
	f := started(t)
	library := newFixture(t)
	f.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.Dir, "lib")
	refused(t, f.planError(draft("lib")), "nested-repository", ".gitmodules")
	f.commit(draft("lib", ".gitmodules"))

	moved := gittest.At(t, f.Path("lib")).Commit("Move on")
	equal(t, f.commit(draft("lib")).Commits[0].Files[0].Notes, []string{"submodule at " + moved[:10]})
	equal(t, f.Status(), "")
	f.Write("lib/a", "edited\n")
	refused(t, f.planError(draft("lib/a")), "nested-repository", "lib")

	f.Git("clone", "-q", library.Dir, "stray")
	refused(t, f.planError(draft(".")), "nested-repository", "stray")
	f.Git("add", "stray")
	refused(t, f.planError(draft("stray")), "nested-repository", "stray")
}

func TestIntentToAddCountsOnlyWhenNamed(t *testing.T) {
	f := started(t)
	f.Write("a", "edited\n")
	f.Write("new", "new\n")
	f.Git("add", "-N", "new")
	f.commit(draft("a"))
	equal(t, f.Status(), " A new")
	f.commit(draft("new"))
	equal(t, f.show("HEAD:new"), "new\n")
	equal(t, f.Status(), "")
}

func TestASparseCheckoutKeepsWhatIsAbsent(t *testing.T) {
	for _, index := range []string{"--no-sparse-index", "--sparse-index"} {
		f := newFixture(t)
		f.Write("in/x", "x\n")
		f.Write("out/y", "y\n")
		f.Commit("Add folders")
		f.Git("sparse-checkout", "set", index, "in")
		f.Write("in/x", "edited\n")
		refused(t, f.planError(draft("out/y")), "sparse", "out/y")
		f.commit(draft("."))
		equal(t, f.committed("HEAD"), "M in/x")
		equal(t, f.Status(), "")
	}
}

func TestTheFirstCommit(t *testing.T) {
	t.Setenv("LANGUAGE", "de")
	t.Setenv("LC_ALL", "C.UTF-8")
	for _, format := range []string{"sha1", "sha256"} {
		r := gittest.At(t, t.TempDir())
		r.Git("init", "-q", "--object-format="+format)
		f := wrap(t, r)
		f.Write("a", "a\n")
		f.Write("b", "b\n")
		f.Write("c", "c\n")
		f.plan(draft("a")) // There is no index yet.
		f.Git("add", "c")
		f.commit(draft("a"), draft("b"))
		equal(t, f.Git("rev-list", "--count", "main"), "2")
		equal(t, f.Status(), "A  c")
	}
}

func TestADetachedHeadNeedsANewBranch(t *testing.T) {
	f := started(t)
	start := f.Head()
	f.Git("switch", "-q", "--detach")
	f.Write("a", "edited\n")
	f.Write("b", "edited\n")
	drafts := []step.Draft{draft("a"), draft("b")}
	refused(t, f.planError(drafts...), "detached-head", "new branch")
	for name, code := range map[string]string{"main": "branch-exists", "a..b": "bad-branch", "-f": "bad-branch", "@{-1}": "bad-branch", "HEAD": "bad-branch"} {
		_, err := f.repo.Plan(t.Context(), drafts, name)
		refused(t, err, code)
	}
	f.Hook("pre-commit", `test "$(git branch --show-current)" = topic`)
	plan, err := f.repo.Plan(t.Context(), drafts, "topic")
	check(t, err)
	equal(t, f.Git("branch", "--list", "topic"), "")
	f.run(plan)
	equal(t, f.Git("rev-parse", "topic~2", "main"), start+"\n"+start)
	equal(t, f.Git("status", "--short", "--branch"), "## topic")
}

func TestNothingIsCommittedInTheMiddleOfAnOperation(t *testing.T) {
	for _, operation := range []string{"merge other", "rebase other", "cherry-pick other", "revert --no-edit other"} {
		t.Run(operation, func(t *testing.T) {
			f := started(t)
			f.Git("switch", "-qc", "other")
			f.Write("a", "theirs\n")
			f.Commit("Theirs")
			f.Git("switch", "-q", "main")
			f.Write("a", "ours\n")
			f.Commit("Ours")
			f.Write("new", "new\n")
			approved := f.plan(draft("new")).Commits[0]
			_, err := f.Try(strings.Fields(operation)...)
			failed(t, err)
			f.Git("add", "a")
			refused(t, f.planError(draft("a")), "operation-in-progress", strings.Fields(operation)[0])
			failed(t, f.buildError(approved), "ropose again")
		})
	}
}

func TestALinkedWorktreeFromASubfolder(t *testing.T) {
	f := started(t)
	linked := gittest.At(t, t.TempDir())
	f.Git("worktree", "add", "-q", "-b", "topic", linked.Dir)
	linked.Write("sub/x", "x\n")
	f.Hook("pre-commit", "git diff --cached --name-only | grep -x sub/x")
	fixture{linked, t, open(t, linked.Path("sub"))}.commit(draft("sub/x"))
	equal(t, f.committed("topic"), "A sub/x")
	equal(t, f.Status()+linked.Status(), "")
}

func TestTheFilteredContentIsApproved(t *testing.T) {
	f := started(t)
	f.Git("config", "core.autocrlf", "true")
	f.Git("config", "filter.upper.clean", "tr a-z A-Z")
	f.Write(".git/info/attributes", "b filter=upper\n")
	f.Write("a", "a\r\nmore\r\n")
	f.Write("b", "quiet\n")
	equal(t, f.commit(draft("a", "b")).Commits[0].Files[0].Added, 1)
	equal(t, f.show("HEAD:a")+f.show("HEAD:b"), "a\nmore\nQUIET\n")
	equal(t, f.Status(), "")
}

func TestLargeFileStorage(t *testing.T) {
	gittest.Need(t, "git-lfs")
	f := started(t)
	f.Git("lfs", "install", "--local")
	f.Git("lfs", "track", "*.bin")
	f.Write("big.bin", strings.Repeat("\x00", 2<<20))
	equal(t, f.commit(draft(".")).Commits[0].Files[1].Flag(), "")
	contains(t, f.show("HEAD:big.bin"), "size 2097152")
	equal(t, f.Status(), "")
}

func TestMessagesAreOnlyTidied(t *testing.T) {
	f := started(t)
	f.Git("config", "commit.cleanup", "strip")
	f.Write("a", "edited\n")
	plan := f.commit(step.Draft{Message: "\n#12 Fix it  \r\n\r\n\r\n# Why\r\n  Because.\n\n", Files: []domain.Path{"a"}})
	equal(t, plan.Commits[0].Message, "#12 Fix it\n\n# Why\n  Because.")
	equal(t, f.Git("log", "-1", "--format=%B"), plan.Commits[0].Message+"\n")
}

func TestPlanRefusals(t *testing.T) {
	f := started(t)
	f.Write(".git/info/exclude", "*.log\n")
	f.Write("debug.log", "noise\n")
	f.Write("a", "edited\n")
	f.Write("n", bothEdited)
	before := f.Status()
	for _, c := range []struct {
		code, mention string
		drafts        []step.Draft
	}{
		{"no-commits", "no commits", nil},
		{"too-many-commits", "100", slices.Repeat([]step.Draft{draft("a")}, 101)},
		{"too-many-paths", "10000", []step.Draft{draft(make([]domain.Path, 10_001)...)}},
		{"bad-message", "commit 1", []step.Draft{{Message: " \n", Files: []domain.Path{"a"}}}},
		{"empty-commit", "Commit 2", []step.Draft{draft("a"), draft()}},
		{"ignored", "debug.log", []step.Draft{draft("a", "debug.log")}},
		{"ignored", "debug.log", []step.Draft{hunks("--- /dev/null\n+++ b/debug.log\n@@ -0,0 +1 @@\n+noise\n")}},
		{"outside-repository", "../x", []step.Draft{draft("../x")}},
		{"outside-repository", "/etc/hosts", []step.Draft{draft("/etc/hosts")}},
		{"outside-repository", ".git/config", []step.Draft{draft(".git/config")}},
		{"outside-repository", `""`, []step.Draft{draft("")}},
		{"no-such-file", "missing", []step.Draft{draft("missing")}},
		{"unchanged", "b has no", []step.Draft{draft("b")}},
		{"unchanged", "earlier commit", []step.Draft{draft("a"), draft("a")}},
		{"bad-hunks", "unified diff", []step.Draft{hunks("the first line")}},
		{"bad-hunks", "do not apply", []step.Draft{hunks(topHunk), hunks(topHunk)}},
		{"bad-hunks", "invented", []step.Draft{hunks(strings.Replace(topHunk, "one", "invented", 1))}},
		{"bad-hunks", "context", []step.Draft{hunks("--- a/n\n+++ b/n\n@@ -3,0 +4 @@\n+one\n")}},
		{"bad-hunks", "outside any hunk", []step.Draft{hunks(topHunk + "11\n-12\n+twelve\n")}},
	} {
		refused(t, f.planError(c.drafts...), c.code, c.mention)
	}
	equal(t, f.Status(), before)
	left, err := os.ReadDir(f.Path(".git"))
	check(t, err)
	equal(t, strings.Contains(fmt.Sprint(left), "docket"), false)
}

func TestAnUnknownAuthorIsReportedBeforeApproval(t *testing.T) {
	f := newFixture(t)
	f.Write("a", "edited\n")
	t.Setenv("GIT_AUTHOR_NAME", "")
	refused(t, f.planError(draft("a")), "no-identity", "user.name")
}
