package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/domain"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

func TestOnlyACleanRebaseOntoTheTargetIsLookedThrough(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		after func(*diverged)
		same  bool
	}{
		"as it is":          {func(*diverged) {}, true},
		"with another line": {func(d *diverged) { d.Write("a.txt", "ours\nmore\n"); d.Git("commit", "-qa", "--amend", "--no-edit") }, false},
		"reworded":          {func(d *diverged) { d.Git("commit", "--quiet", "--amend", "--message=Other words") }, false},
		"with a commit and its revert": {func(d *diverged) {
			d.put("c.txt", "slipped in\n")
			d.Git("revert", "--no-edit", "HEAD")
		}, false},
		"with nothing left": {func(d *diverged) { d.Git("reset", "--quiet", "--hard", d.main) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := diverge(t, "ours\n", "b.txt", "theirs\n")
			d.Git("-c", "user.email=forge@example.com", "rebase", "--quiet", d.main)
			c.after(d)
			d.is("the same change", len(d.beneath(d.Head())) == 1, c.same)
		})
	}
}

func TestWhatHasMergedIsFetchedAndMayBeACopy(t *testing.T) {
	t.Parallel()
	d := diverge(t, "ours\n", "b.txt", "theirs\n")
	other := &diverged{Repo: gittest.New(t), t: t}
	remote := d.Git("remote", "get-url", "origin")
	other.Git("fetch", "--quiet", remote, "topic:topic", "main:trunk")
	other.Git("switch", "--quiet", "topic")
	other.Git("rebase", "--quiet", "trunk")
	rebased := other.put("c.txt", "more\n")
	other.Git("switch", "--quiet", "--detach", "trunk")
	instead := other.put("a.txt", "instead\n")
	other.Git("push", "--quiet", remote, rebased+":refs/pull/1/head", instead+":refs/pull/2/head", ":topic")
	for head, want := range map[string]string{rebased: "", instead: "unmerged", strings.Repeat("1", len(instead)): "unmerged"} {
		_, err := d.repo.PlanDelete(t.Context(), git.Merged{Branch: topic, Into: trunk, Head: head})
		d.is("the refusal", []any{domain.RefusalCode(err), err != nil}, []any{want, want != ""})
	}
}

func TestWithoutHooksAMergeRunsNoDriver(t *testing.T) {
	t.Parallel()
	d, ran := diverge(t, "ours\n", "b.txt", "theirs\n"), filepath.Join(t.TempDir(), "ran")
	d.Write(".gitattributes", "a.txt merge=Own=one\n")
	base := d.put("a.txt", "1\n2\n3\n4\n5\n")
	first := d.put("a.txt", "one\n2\n3\n4\n5\n")
	d.Git("reset", "--quiet", "--hard", base)
	last := d.put("a.txt", "1\n2\n3\n4\nfive\n")
	d.Git("config", "merge.Own=one.driver", "touch "+ran)
	d.Git("config", "merge.default", "Own=one")

	tree, err := d.repo.WithoutHooks().Combine(t.Context(), first, last)
	d.ok(err)
	d.is("the merge", d.Git("show", tree+":a.txt"), "one\n2\n3\n4\nfive")
	_, err = os.Stat(ran)
	d.is("the driver ran", err == nil, false)
	_, err = d.repo.Combine(t.Context(), first, last)
	d.ok(err)
	_, err = os.Stat(ran)
	d.is("with hooks it ran", err == nil, true)
}
