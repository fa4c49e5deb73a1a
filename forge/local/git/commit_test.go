package git_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

// fixture is a scratch repository, seen both by the user and by Docket.
type fixture struct {
	*gittest.Repo
	t    testing.TB
	repo *git.Repo
}

const (
	numbers = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n"
	topHunk = "--- a/n\n+++ b/n\n@@ -1,3 +1,3 @@\n-1\n+one\n 2\n 3\n"
)

var (
	topEdited  = strings.Replace(numbers, "1\n", "one\n", 1)
	endEdited  = strings.Replace(numbers, "12\n", "twelve\n", 1)
	bothEdited = strings.Replace(topEdited, "12\n", "twelve\n", 1)
)

func wrap(t testing.TB, r *gittest.Repo) fixture {
	t.Helper()
	return fixture{Repo: r, t: t, repo: open(t, r.Dir)}
}

// started returns a repository whose one commit holds the files a, b and n.
func started(t *testing.T) fixture {
	t.Helper()
	t.Parallel()
	return newFixture(t)
}

func newFixture(t testing.TB) fixture {
	t.Helper()
	f := wrap(t, gittest.New(t))
	f.Write("a", "a\n")
	f.Write("b", "b\n")
	f.Write("n", numbers)
	f.Commit("Start")
	return f
}

func draft(files ...domain.Path) step.Draft { return step.Draft{Message: "Change", Files: files} }

func hunks(diff string) step.Draft { return step.Draft{Message: "Change part", Hunks: diff} }

// plan returns the plan as it would come back from the log.
func (f fixture) plan(drafts ...step.Draft) step.Plan {
	f.t.Helper()
	plan, err := f.repo.Plan(f.t.Context(), drafts, "")
	check(f.t, err)
	stored, err := json.Marshal(plan)
	check(f.t, err)
	var loaded step.Plan
	check(f.t, json.Unmarshal(stored, &loaded))
	return loaded
}

func (f fixture) planError(drafts ...step.Draft) error {
	_, err := f.repo.Plan(f.t.Context(), drafts, "")
	return err
}

func (f fixture) build(c step.Commit) (git.Built, error) {
	head, err := f.repo.Head(f.t.Context())
	check(f.t, err)
	if !c.Follows {
		head.Commit = c.Parent
	}
	return f.repo.Build(f.t.Context(), c, head.Commit)
}

func (f fixture) buildError(c step.Commit) error {
	_, err := f.build(c)
	return err
}

// run makes a plan's commits and returns the warnings.
func (f fixture) run(plan step.Plan) (warnings []string) {
	f.t.Helper()
	parent := plan.Commits[0].Parent
	for _, c := range plan.Commits {
		built, err := f.repo.Build(f.t.Context(), c, parent)
		check(f.t, err)
		result, err := f.repo.Land(f.t.Context(), c, parent, built.ID)
		check(f.t, err)
		parent, warnings = built.ID, append(warnings, result.Warnings...)
	}
	return warnings
}

func (f fixture) commit(drafts ...step.Draft) step.Plan {
	f.t.Helper()
	plan := f.plan(drafts...)
	equal(f.t, f.run(plan), nil)
	return plan
}

// committed lists what a commit changed.
func (f fixture) committed(revision string) string {
	return strings.ReplaceAll(f.Git("show", "--format=", "--name-status", revision), "\t", " ")
}

func (f fixture) show(object string) string { return f.Git("show", object) + "\n" }

func equal[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func refused(tb testing.TB, err error, code string, mentions ...string) {
	tb.Helper()
	if domain.RefusalCode(err) != code {
		tb.Fatalf("got %v (%q), want the refusal %q", err, domain.RefusalCode(err), code)
	}
	contains(tb, err.Error(), mentions...)
}

func failed(tb testing.TB, err error, mentions ...string) {
	tb.Helper()
	if err == nil {
		tb.Fatal("got no error")
	}
	contains(tb, err.Error(), mentions...)
}

func TestOtherWorkStaysAsItWas(t *testing.T) {
	f := started(t)
	f.Write("a", "a\nmore\n")
	f.Write("b", "staged\n")
	f.Git("add", "b")
	f.Write("new", "new\n")
	index := f.Read(".git/index")
	plan := f.plan(draft("a"))
	equal(t, f.Read(".git/index"), index)
	equal(t, plan.Left, []domain.Path{"b", "new"})
	file := plan.Commits[0].Files[0]
	equal(t, file, step.File{Path: "a", Status: "M", Added: 1, Size: 7, Disk: file.Disk})

	f.Write("n", "edited after approval\n")
	f.run(plan)
	equal(t, f.Git("diff-files", "--name-only"), "n")
	equal(t, f.committed("HEAD"), "M a")
	equal(t, f.Status(), "M  b\n M n\n?? new")
	equal(t, f.Git("reflog", "-1", "--format=%gs"), "commit: Change")
}

func TestTwoCommitsShareOneFile(t *testing.T) {
	for _, staged := range []bool{false, true} {
		f := newFixture(t)
		f.Write("n", bothEdited)
		if staged {
			f.Git("add", "n")
		}
		plan := f.commit(hunks(topHunk), draft("n"))
		equal(t, plan.Commits[0].Files[0].Notes, []string{"part of the file's edits"})
		equal(t, plan.Left, nil)
		equal(t, f.show("HEAD~:n"), topEdited)
		equal(t, f.show("HEAD:n"), bothEdited)
		equal(t, f.Status(), "")
	}
}
