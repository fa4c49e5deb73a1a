package git_test

import (
	"cmp"
	"fmt"
	"testing"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

// diverged is a clone whose branch topic is pushed, and whose remote's main has moved on since.
type diverged struct {
	*gittest.Repo
	t          *testing.T
	repo       *git.Repo
	head, main string
}

var topic, trunk = git.Target{Remote: "origin", Branch: "topic"}, git.Target{Remote: "origin", Branch: "main"}

// diverge has topic write ours to a.txt, and main write theirs to a file.
func diverge(t *testing.T, ours, file, theirs string) *diverged {
	d, bare := &diverged{Repo: gittest.New(t), t: t}, t.TempDir()
	d.Git("init", "--quiet", "--bare", bare)
	d.Git("remote", "add", "origin", bare)
	start := d.put("a.txt", "start\n")
	d.main = d.put(file, theirs)
	d.Git("switch", "--quiet", "--create", "topic", start)
	d.head = d.put("a.txt", ours)
	d.Git("push", "--quiet", "--set-upstream", "origin", "main", "topic")
	d.Git("branch", "--force", "main", start)
	var err error
	d.repo, err = git.Open(t.Context(), d.Dir)
	d.ok(err)
	return d
}

func (d *diverged) put(file, text string) string {
	d.Write(file, text)
	d.Commit("Change " + file)
	return d.Head()
}

func (d *diverged) ok(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *diverged) is(what string, got, want any) {
	d.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		d.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (d *diverged) beneath(head string, absorbed ...string) []string {
	same, err := d.repo.BeneathUpdates(d.t.Context(), topic, head, d.head, func() (git.Target, error) { return trunk, nil }, absorbed...)
	d.ok(err)
	return same
}

func TestCatchingUpTouchesNothingLocalAndForcesNothing(t *testing.T) {
	t.Parallel()
	d, ctx := diverge(t, "ours\n", "b.txt", "theirs\n"), t.Context()
	d.Write("b.txt", "the user's\n")
	s, err := d.repo.PlanCatchUp(ctx, topic, d.head, trunk)
	d.ok(err)
	d.is("a clean merge", d.beneath(s.Commit), []string{d.head})

	d.Git("push", "--quiet", "--force", "origin", "main:topic")
	_, err = d.repo.Publish(ctx, s.PushOf(s.Commit))
	d.is("over a branch that has moved", domain.RefusalCode(err), "remote-moved")
	d.Git("push", "--quiet", "origin", "topic")
	_, err = d.repo.Publish(ctx, s.PushOf(s.Commit))
	d.ok(err)
	d.is("the clone", d.Head()+d.Status(), d.head+"?? b.txt")
	d.is("a pull over the user's file", domain.RefusalCode(d.repo.CheckPull(ctx, step.Pull{Branch: "topic", From: d.head, To: s.Commit})), "work-in-the-way")
	again, err := d.repo.PlanCatchUp(ctx, topic, s.Commit, trunk)
	d.is("once it is up to date", []any{again, err}, "[<nil> <nil>]")
}

func TestOnlyACleanMergeOfTheTargetIsLookedThrough(t *testing.T) {
	t.Parallel()
	d := diverge(t, "ours\n", "b.txt", "theirs\n")
	d.Git("merge", "--quiet", "--strategy=ours", "--no-edit", d.main)
	d.is("one that drops the target's change", d.beneath(d.Head()), "[]")
	d.Git("reset", "--quiet", "--hard", d.main)
	other := d.put("c.txt", "not on main\n")
	d.Git("reset", "--quiet", "--hard", d.head)
	d.Git("merge", "--quiet", "--no-edit", other)
	d.is("one of another branch", d.beneath(d.Head()), "[]")
}

func TestASquashedRequestBeneathIsNoConflict(t *testing.T) {
	t.Parallel()
	d := diverge(t, "lower\n", "a.txt", "lower\n")
	d.Git("commit", "--quiet", "--amend", "--message=Another id than that of the squash")
	lower := d.Head()
	d.head = d.put("a.txt", "upper\n")
	d.Git("push", "--quiet", "--force", "origin", "topic")
	_, err := d.repo.PlanCatchUp(t.Context(), topic, d.head, trunk)
	d.is("unless it is known", err, git.Conflicts{"a.txt"})
	s, err := d.repo.PlanCatchUp(t.Context(), topic, d.head, trunk, lower)
	d.ok(err)
	d.is("the merge", d.Git("show", s.Commit+":a.txt")+" "+d.Git("log", "-1", "--format=%P", s.Commit), "upper "+d.head+" "+d.main)
	d.is("looked through", d.beneath(s.Commit, lower), []string{d.head})
}

func TestCleanUpLosesNothing(t *testing.T) {
	t.Parallel()
	for want, disturb := range map[string]func(*diverged){
		"unmerged": func(d *diverged) {
			d.put("c.txt", "later\n")
			d.Git("push", "--quiet")
			d.Git("reset", "--quiet", "--hard", d.head)
		},
		"work-in-the-way":       func(d *diverged) { d.Write("a.txt", "edited\n") },
		"not-fast-forward":      func(d *diverged) { d.Git("branch", "--force", "main", d.head) },
		"checked-out-elsewhere": func(d *diverged) { d.Git("worktree", "add", "--quiet", d.t.TempDir(), "main") },
		"":                      func(d *diverged) { d.Git("branch", "--quiet", "--delete", "main") },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			d, ctx := diverge(t, "ours\n", "b.txt", "theirs\n"), t.Context()
			disturb(d)
			merged := git.Merged{Branch: topic, Into: trunk, Head: d.head}
			remove, refusal := d.repo.PlanDelete(ctx, merged)
			back, err := d.repo.PlanReturn(ctx, merged)
			d.is("the refusal", domain.RefusalCode(cmp.Or(refusal, err)), want)
			if want != "" {
				return
			}
			d.Git("push", "--quiet", "--force", "origin", d.main+":topic")
			_, err = d.repo.Delete(ctx, *remove)
			d.is("a deletion after a push", []any{err != nil, d.repo.SettleDelete(ctx, *remove).Outcome}, []any{true, git.NotDone})
			d.ok(d.repo.Return(ctx, back))
			d.is("afterwards", d.Git("status", "--short", "--branch")+d.Head()+d.Git("branch"), "## main...origin/main"+d.main+"* main")
		})
	}
}
