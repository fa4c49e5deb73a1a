package git_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

func TestWhatChangesAfterApprovalStopsTheCommit(t *testing.T) {
	for name, c := range map[string]struct {
		change        func(fixture)
		code, mention string
	}{
		"edit":    {func(f fixture) { f.Write("a", "EDITED\n") }, "input-changed", "a changed"},
		"delete":  {func(f fixture) { f.Remove("a") }, "input-changed", "a changed"},
		"chmod":   {func(f fixture) { check(f.t, os.Chmod(f.Path("a"), 0o755)) }, "input-changed", "a changed"},
		"stage":   {func(f fixture) { f.Git("add", "a") }, "input-changed", "a was staged"},
		"commit":  {func(f fixture) { f.Git("commit", "-q", "--allow-empty", "-m", "Other") }, "head-moved", "main"},
		"switch":  {func(f fixture) { f.Git("switch", "-qc", "other") }, "branch-changed", "main"},
		"hook":    {func(f fixture) { f.Hook("pre-commit", "true") }, "setup-changed", "hooks"},
		"signing": {func(f fixture) { f.Git("config", "commit.gpgSign", "yes") }, "setup-changed", "signing"},
		"prune":   {func(f fixture) { f.Git("prune") }, "tree-pruned", "propose again"},
	} {
		t.Run(name, func(t *testing.T) {
			f := started(t)
			f.Write("a", "edited\n")
			approved := f.plan(draft("a")).Commits[0]
			c.change(f)
			refused(t, f.buildError(approved), c.code, c.mention)
		})
	}
}

func TestSavingTheSameContentAgainIsNoChange(t *testing.T) {
	f := started(t)
	f.Write("a", "edited\n")
	plan := f.plan(draft("a"))
	f.Remove("a")
	f.Write("a", "edited\n")
	f.run(plan)
	equal(t, f.Status(), "")
}

func TestAStepOutOfOrderIsRefused(t *testing.T) {
	f := started(t)
	f.Write("a", "edited\n")
	f.Write("b", "edited\n")
	refused(t, f.buildError(f.plan(draft("a"), draft("b")).Commits[1]), "head-moved")
}

func TestLandRefusesABranchThatMovedAfterBuild(t *testing.T) {
	f := started(t)
	f.Write("a", "edited\n")
	c := f.plan(draft("a")).Commits[0]
	built, err := f.build(c)
	check(t, err)
	equal(t, f.Head(), c.Parent)
	f.Git("commit", "-q", "--allow-empty", "-m", "Other")
	_, err = f.repo.Land(t.Context(), c, c.Parent, built.ID)
	refused(t, err, "head-moved")
	equal(t, f.Git("log", "--format=%s"), "Other\nStart")
}

func TestHooksSeeWhatGitCommitShowsThem(t *testing.T) {
	f := started(t)
	f.Git("config", "core.hooksPath", ".git/my-hooks")
	f.Hook("pre-commit", `echo "pre $GIT_AUTHOR_EMAIL $GIT_EDITOR" $(git diff --cached --name-only) / $(git diff-files --name-only) >>.git/seen; echo checked`)
	f.Hook("prepare-commit-msg", `echo "prepare $(cat "$1") $2" >>.git/seen`)
	f.Hook("commit-msg", `echo "msg $(cat .git/COMMIT_EDITMSG)" >>.git/seen`)
	f.Hook("post-commit", `echo "post $(git log -1 --format=%s) $(git status --short)" >>.git/seen; exit 1`)
	f.Write("a", "edited\n")
	f.Write("b", "staged\n")
	f.Git("add", "b")
	contains(t, strings.Join(f.run(f.plan(draft("a"))), ""), "post-commit")
	equal(t, f.Read(".git/seen"), "pre author@example.com : a / b\nprepare Change message\nmsg Change\npost Change M  b\n")
}

func TestAFailingHookLeavesEverythingAsItWas(t *testing.T) {
	f := started(t)
	f.Hook("pre-commit", "git add b; echo lint found a problem; exit 1")
	f.Write("a", "edited\n")
	f.Write("b", "edited\n")
	failed(t, f.buildError(f.plan(draft("a")).Commits[0]), "pre-commit", "lint found a problem")
	equal(t, f.Status(), " M a\n M b")
}

func TestAHookThatMovesTheBranchStopsTheCommit(t *testing.T) {
	f := started(t)
	f.Hook("pre-commit", "git update-ref HEAD $(git commit-tree -m Other -p HEAD HEAD^{tree})")
	f.Write("a", "edited\n")
	refused(t, f.buildError(f.plan(draft("a")).Commits[0]), "head-moved")
}

func TestAddedTrailersAreAcceptedAndReported(t *testing.T) {
	f := started(t)
	f.Hook("commit-msg", `git interpret-trailers --in-place --trailer "Change-Id: I123" "$1"; echo added`)
	f.Write("a", "edited\n")
	built, err := f.build(f.plan(draft("a")).Commits[0])
	check(t, err)
	equal(t, built, git.Built{ID: built.ID, Message: "Change\n\nChange-Id: I123", Trailers: []string{"Change-Id: I123"}, Output: "added"})
	equal(t, f.Git("log", "-1", "--format=%B", built.ID), built.Message+"\n")
}

// replanAfterHooks builds the first commit, which the hooks must alter.
func (f fixture) replanAfterHooks(plan step.Plan, mention string) step.Plan {
	f.t.Helper()
	err := f.buildError(plan.Commits[0])
	failed(f.t, err, mention)
	change, _ := errors.AsType[*git.HookChange](err)
	equal(f.t, f.Head(), plan.Commits[0].Parent)
	fresh, err := f.repo.Replan(f.t.Context(), plan.Commits, change)
	check(f.t, err)
	return fresh
}

func TestAFormattersWorkIsProposedAndSurvivesLaterCommits(t *testing.T) {
	f := started(t)
	f.Hook("pre-commit", "git diff --cached --quiet a || { echo EDITED >a; echo extra >extra; git add a extra; }")
	f.Write("a", "edited\n")
	f.Git("add", "a")
	f.Write("b", "edited\n")
	fresh := f.replanAfterHooks(f.plan(draft("a"), draft("b")), "changed a, extra, so")
	equal(t, fresh.Left, nil)
	equal(t, f.run(fresh), nil)
	equal(t, f.committed("HEAD~"), "M a\nA extra")
	equal(t, f.committed("HEAD"), "M b")
	equal(t, f.show("HEAD:a"), "EDITED\n")
	equal(t, f.Status(), "")
}

func TestACommitThatAHookSwallowedIsDropped(t *testing.T) {
	f := started(t)
	f.Hook("pre-commit", "git add -u")
	f.Write("n", bothEdited)
	fresh := f.replanAfterHooks(f.plan(hunks(topHunk), draft("n")), "changed n")
	equal(t, len(fresh.Commits), 1)
	f.run(fresh)
	equal(t, f.Status(), "")
}

func TestAHookThatAlwaysRewordsIsApprovedOnce(t *testing.T) {
	f := started(t)
	f.Hook("prepare-commit-msg", `echo "[T-1] $(cat "$1")" >"$1"`)
	f.Write("a", "edited\n")
	f.run(f.replanAfterHooks(f.plan(draft("a")), "changed the message, so"))
	equal(t, f.Git("log", "-1", "--format=%s"), "[T-1] Change")
}

func TestResumingOffersWhatRemainsOnTheCurrentHead(t *testing.T) {
	f := started(t)
	f.Write("n", bothEdited)
	f.Write("a", "edited\n")
	plan := f.plan(hunks(topHunk), draft("n"), draft("a"))
	f.run(step.Plan{Commits: plan.Commits[:1]})
	f.Write("b", "by hand\n")
	f.Git("commit", "-qm", "By hand", "b")

	f.Write("a", "edited again\n")
	_, err := f.repo.Replan(t.Context(), plan.Commits[1:], nil)
	refused(t, err, "input-changed", "a changed")
	f.Write("a", "edited\n")

	fresh, err := f.repo.Replan(t.Context(), plan.Commits[1:], nil)
	check(t, err)
	equal(t, fresh.Commits[0].Parent, f.Head())
	f.run(fresh)
	equal(t, f.show("HEAD:b"), "by hand\n")
	equal(t, f.Status(), "")
	_, err = f.repo.Replan(t.Context(), plan.Commits, nil)
	refused(t, err, "nothing-remains")
}

func TestSigning(t *testing.T) {
	keygen := gittest.Need(t, "ssh-keygen")
	for _, passphrase := range []string{"", "locked away"} {
		f := newFixture(t)
		check(t, exec.Command(keygen, "-q", "-t", "ed25519", "-N", passphrase, "-f", f.Path(".git/key")).Run())
		f.Git("config", "gpg.format", "ssh")
		f.Git("config", "user.signingKey", f.Path(".git/key"))
		f.Git("config", "commit.gpgSign", "true")
		f.Write("a", "edited\n")
		t.Setenv("SSH_ASKPASS_REQUIRE", "never")
		built, err := f.build(f.plan(draft("a")).Commits[0])
		if passphrase != "" {
			failed(t, err, "unlock")
			continue
		}
		check(t, err)
		contains(t, f.Git("cat-file", "commit", built.ID), "BEGIN SSH SIGNATURE")
	}
}

func TestAHeldIndexLockIsRespected(t *testing.T) {
	git.Impatient(t)
	f := newFixture(t)
	f.Write("a", "edited\n")
	f.Write(".git/index.lock", "held")
	c := f.plan(draft("a")).Commits[0]
	built, err := f.build(c)
	check(t, err)
	_, err = f.repo.Land(t.Context(), c, c.Parent, built.ID)
	refused(t, err, "index-locked", "index.lock")
	equal(t, f.Head(), c.Parent)

	f.Remove(".git/index.lock")
	f.Hook("reference-transaction", "echo held >.git/index.lock")
	result, err := f.repo.Land(t.Context(), c, c.Parent, built.ID)
	check(t, err)
	contains(t, strings.Join(result.Warnings, ""), "The commit was made", "git restore --staged")
	equal(t, f.Head(), built.ID)
	equal(t, f.Read(".git/index.lock"), "held\n")
}

func TestLandWaitsForTheIndexLock(t *testing.T) {
	f := newFixture(t)
	f.Hook("reference-transaction", `[ "$1" = committed ] || exit 0; touch .git/index.lock`)
	git.WhileWaiting(t, func() { f.Remove(".git/index.lock") })
	f.Write("a", "edited\n")
	f.commit(draft("a"))
	equal(t, f.Status(), "")
}

func TestCancellingStopsAHook(t *testing.T) {
	git.Impatient(t)
	f := newFixture(t)
	check(t, syscall.Mkfifo(f.Path(".git/running"), 0o600))
	f.Hook("pre-commit", "sleep 600 3>.git/running")
	f.Write("a", "edited\n")
	c := f.plan(draft("a")).Commits[0]
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := f.repo.Build(ctx, c, c.Parent)
		done <- err
	}()
	running, err := os.Open(f.Path(".git/running"))
	check(t, err)
	defer running.Close()
	cancel()
	equal(t, errors.Is(<-done, context.Canceled), true)
	_, err = io.ReadAll(running)
	check(t, err)
	equal(t, f.Status(), " M a")
}

func TestTheCommandsShownMakeTheSameCommit(t *testing.T) {
	t.Setenv("GIT_AUTHOR_DATE", "@1700000000 +0000")
	t.Setenv("GIT_COMMITTER_DATE", "@1700000000 +0000")
	f := newFixture(t)
	f.Write("a", "edited\n")
	c := f.plan(step.Draft{Message: "It's $(true) `so`", Files: []domain.Path{"a"}}).Commits[0]
	built, err := f.build(c)
	check(t, err)

	shown := c.Commands()
	byHand := exec.Command("sh", "-ec", "id=$("+shown[0]+"); "+strings.Replace(shown[1], "<commit 1>", "$id", 1))
	byHand.Dir, byHand.Stdin = f.Dir, strings.NewReader(c.Message+"\n")
	check(t, byHand.Run())
	equal(t, f.Git("reflog", "-1", "--format=%H %gs"), built.ID+" commit: "+c.Message)
}
