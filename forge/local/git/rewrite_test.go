package git_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

// branched returns a repository on a branch of three commits, which change a, b and the top of n.
func branched(t testing.TB) (fixture, []string) {
	t.Helper()
	f := newFixture(t)
	f.Git("switch", "--quiet", "--create", "topic")
	var ids []string
	for _, change := range [][2]string{{"a", "a\nmore\n"}, {"b", "b\nmore\n"}, {"n", topEdited}} {
		f.Write(change[0], change[1])
		ids = append(ids, f.Commit("Change "+change[0]+"\n\n# Why it matters."))
	}
	return f, ids
}

func into(commit string, files ...domain.Path) step.Draft {
	return step.Draft{Into: commit, Files: files}
}

func (f fixture) planFold(drafts ...step.Draft) (step.Rewrite, error) {
	plan, err := f.repo.Plan(f.t.Context(), drafts, "")
	if err != nil {
		return step.Rewrite{}, err
	}
	steps, err := f.repo.Steps(f.t.Context(), plan)
	if err != nil {
		return step.Rewrite{}, err
	}
	return *steps[0].Rewrite, nil
}

func (f fixture) folded(drafts ...step.Draft) step.Rewrite {
	f.t.Helper()
	w, err := f.planFold(drafts...)
	check(f.t, err)
	return w
}

func (f fixture) edited(edits step.Edits) step.Rewrite {
	f.t.Helper()
	w, err := f.repo.PlanRewrite(f.t.Context(), edits)
	check(f.t, err)
	return w
}

func (f fixture) editError(edits step.Edits) error {
	_, err := f.repo.PlanRewrite(f.t.Context(), edits)
	return err
}

func (f fixture) rewriteError(w step.Rewrite) error {
	_, err := f.repo.BuildRewrite(f.t.Context(), w)
	return err
}

// rewrite carries w out as it would come back from the log.
func (f fixture) rewrite(planned step.Rewrite) git.Result {
	f.t.Helper()
	stored, err := json.Marshal(planned)
	check(f.t, err)
	var w step.Rewrite
	check(f.t, json.Unmarshal(stored, &w))
	built, err := f.repo.BuildRewrite(f.t.Context(), w)
	check(f.t, err)
	result, err := f.repo.LandRewrite(f.t.Context(), w, built.ID)
	check(f.t, err)
	equal(f.t, result.Warnings, nil)
	return result
}

func (f fixture) subjects() string { return f.Git("log", "--first-parent", "--format=%s") }

func reword(commit, message string) step.Edits {
	return step.Edits{Reword: []step.Rewording{{Commit: commit, Message: message}}}
}

func TestFoldsLeaveOtherWorkAsItWas(t *testing.T) {
	t.Parallel()
	f, ids := branched(t)
	f.Write("a", "a\nmore\nfixed\n")
	f.Write("staged", "mine\n")
	f.Git("add", "staged")
	f.Write("b", "edited\n")
	f.Write("n", bothEdited)
	f.Write("new", "new\n")
	before := f.Status()

	w := f.folded(step.Draft{Into: "HEAD~2", Message: "Change a", Files: []domain.Path{"a"}}, draft("new"), step.Draft{Into: ids[2][:7], Message: "Both ends", Files: []domain.Path{"n"}})
	equal(t, []string{f.Head(), f.Status()}, []string{ids[2], before})
	f.rewrite(w)

	equal(t, f.subjects(), "Change\nBoth ends\nChange b\nChange a\nStart")
	equal(t, f.show("HEAD~3:a"), "a\nmore\nfixed\n")
	equal(t, f.Git("log", "-1", "--format=%b", "HEAD~3"), "# Why it matters.\n")
	equal(t, f.Status(), " M b\nA  staged")
}

func TestTheFirstCommitCanBeAmendedAndReworded(t *testing.T) {
	f := started(t)
	f.Write("a", "better\n")
	f.rewrite(f.folded(into("HEAD", "a")))
	f.rewrite(f.folded(step.Draft{Into: "HEAD", Message: "Begin"}))
	equal(t, []string{f.subjects(), f.show("HEAD:a"), f.Status()}, []string{"Begin", "better\n", ""})
	refused(t, f.editError(step.Edits{Drop: []string{"HEAD"}}), "bad-rewrite", "without any commit")
}

func TestRewritesThatAreRefused(t *testing.T) {
	t.Parallel()
	f, ids := branched(t)
	f.Write("n", strings.Replace(topEdited, "one", "uno", 1))
	last := f.Commit("Translate")
	for _, c := range []struct {
		edits         step.Edits
		code, mention string
	}{
		{reword("main", "Begin"), "on-target", "never rewritten"},
		{reword("--all", "Begin"), "no-such-commit", "--all"},
		{reword("HEAD\nHEAD", "Begin"), "no-such-commit", "git log"},
		{reword("HEAD", " \n"), "bad-message", "Translate"},
		{reword("HEAD", "Translate"), "nothing-to-rewrite", "as it is"},
		{step.Edits{Onto: "main"}, "nothing-to-rewrite", "as it is"},
		{step.Edits{Onto: "main~1"}, "no-target", "main~1"},
		{step.Edits{Drop: ids[2:]}, "rewrite-conflict", "(Translate) conflicts in its new place, in n"},
		{step.Edits{Order: []string{ids[2], ids[0]}}, "bad-rewrite", "leaves out " + domain.ShortID(ids[1])},
		{step.Edits{Squash: []step.Squash{{Commits: []string{last, "HEAD"}}}}, "bad-rewrite", "two commits"},
		{step.Edits{Drop: ids[:1], Order: ids[:2]}, "bad-rewrite", "is dropped"},
	} {
		refused(t, f.editError(c.edits), c.code, c.mention)
	}
	f.Write("n", numbers+"13\n")
	for target, code := range map[string]string{ids[0]: "rewrite-conflict", "main": "on-target", "main..HEAD": "no-such-commit", "--all": "no-such-commit"} {
		_, err := f.planFold(into(target, "n"))
		refused(t, err, code)
	}
	equal(t, []string{f.Head(), f.Status()}, []string{last, " M n"})
}

func TestARewriteIsCheckedAgainBeforeItIsMade(t *testing.T) {
	t.Parallel()
	f, ids := branched(t)
	w := f.edited(step.Edits{Drop: ids[:1]})
	f.Write("a", "mine\n")
	refused(t, f.rewriteError(w), "work-in-the-way", "'a'")
	f.Git("restore", "a")
	f.Git("branch", "--force", "main", ids[0])
	refused(t, f.rewriteError(w), "on-target")
	f.Commit("Later")
	refused(t, f.rewriteError(w), "head-moved")
}

func TestMovingOntoTheTargetTakesItsPresentTipAndKeepsEdits(t *testing.T) {
	t.Parallel()
	f, _ := branched(t)
	remote := f.AddRemote("origin")
	f.Git("push", "--quiet", "origin", "main")
	other := remote.Clone()
	other.Write("local.env", "theirs\n")
	tip := other.Commit("Theirs")
	other.Git("push", "--quiet")
	f.Write("a", "mine\n")
	f.Write(".git/info/exclude", "*.env\n")
	f.Write("local.env", "precious\n")
	refused(t, f.editError(step.Edits{Onto: "main"}), "work-in-the-way", "local.env")

	f.Remove("local.env")
	w := f.edited(step.Edits{Onto: "main"})
	equal(t, []any{w.Onto, w.Base, w.Gained, w.FileCount}, []any{"origin/main", tip, 1, 1})
	f.rewrite(w)
	equal(t, []string{f.Read("local.env"), f.Status()}, []string{"theirs\n", " M a"})
	refused(t, f.editError(reword(tip, "Mine")), "on-target")
}

func TestAMergeOfTheTargetSurvivesAFoldBelowIt(t *testing.T) {
	t.Parallel()
	f, ids := branched(t)
	f.Git("switch", "--quiet", "main")
	f.Write("n", endEdited)
	theirs := f.Commit("Theirs")
	f.Git("switch", "--quiet", "topic")
	f.Git("merge", "--quiet", "--message", "Merge main", "main")
	f.Write("a", "fixed\n")
	f.rewrite(f.folded(into(ids[0], "a")))
	equal(t, []string{f.Git("rev-parse", "HEAD^2"), f.show("HEAD:n"), f.show("HEAD~3:a"), f.Status()}, []string{theirs, bothEdited, "fixed\n", ""})
	refused(t, f.editError(step.Edits{Drop: []string{"HEAD"}}), "bad-rewrite", "is a merge")
}

func TestAShallowClonesOldestCommitIsNotTakenForTheFirst(t *testing.T) {
	t.Parallel()
	f, _ := branched(t)
	f.Git("clone", "--quiet", "--depth=1", "file://"+f.Dir, "shallow")
	shallow := wrap(t, gittest.At(t, f.Path("shallow")))
	shallow.Git("remote", "remove", "origin")
	refused(t, shallow.editError(reword("HEAD", "Better")), "shallow")
}

func TestHooksNotesAndSigningAreAsWithGit(t *testing.T) {
	onEachGit(t, func(t *testing.T) {
		f, ids := branched(t)
		check(t, exec.Command(gittest.Need(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", f.Path(".git/key")).Run())
		f.Write(".git/config", f.Read(".git/config")+"[gpg]\nformat=ssh\n[user]\nsigningKey="+f.Path(".git/key")+"\n[commit]\ngpgSign\n[notes]\nrewriteRef=refs/notes/*\n")
		f.Git("notes", "add", "--message", "Reviewed", ids[2])
		f.Script(".git/hooks/pre-rebase", `echo "pre-rebase $1"; test ! -e .git/frozen`)
		f.Script(".git/hooks/commit-msg", `grep -q Good "$1" && printf '\nChange-Id: I1\n' >> "$1"`)
		f.Script(".git/hooks/post-rewrite", `echo "$1"; cat`)
		failed(t, f.rewriteError(f.edited(reword(ids[1], "Bad"))), "commit-msg hook did not pass")
		w := f.edited(reword(ids[1], "Good"))
		f.Write(".git/frozen", "")
		failed(t, f.rewriteError(w), "pre-rebase "+ids[0])
		f.Remove(".git/frozen")

		output := f.rewrite(w).Output
		equal(t, output, "rebase\n"+ids[1]+" "+f.Git("rev-parse", "HEAD^")+"\n"+ids[2]+" "+f.Head())
		equal(t, []string{f.Git("rev-parse", "HEAD~2"), f.Git("rev-parse", "ORIG_HEAD"), f.Git("notes", "show")}, []string{ids[0], ids[2], "Reviewed"})
		contains(t, f.Git("cat-file", "commit", "HEAD^"), "gpgsig", "Good\n\nChange-Id: I1")

		old := f.Head()
		f.Write("a", "fixed\n")
		equal(t, f.rewrite(f.folded(into("HEAD", "a"))).Output, "amend\n"+old+" "+f.Head())
	})
}

func TestAnInterruptedRewriteIsSettledByLooking(t *testing.T) {
	t.Parallel()
	for _, dropped := range []string{"HEAD", "HEAD^"} {
		f, ids := branched(t)
		w := f.edited(step.Edits{Drop: []string{dropped}})
		built, err := f.repo.BuildRewrite(t.Context(), w)
		check(t, err)
		equal(t, f.repo.SettleRewrite(t.Context(), w, built.ID), git.Settlement{Outcome: git.NotDone})
		equal(t, f.Head(), ids[2])
		f.Git(w.LandArgs(built.ID)...)
		for range 2 {
			equal(t, f.repo.SettleRewrite(t.Context(), w, built.ID), git.Settlement{Outcome: git.Done})
			equal(t, f.Status(), "")
		}
	}
}

func TestAResolvedMergeIsConcluded(t *testing.T) {
	onEachGit(t, func(t *testing.T) {
		f, ids := branched(t)
		f.Git("switch", "--quiet", "main")
		f.Write("a", "theirs\n")
		f.Write("b", "theirs\n")
		f.Write("new", "new\n")
		theirs := f.Commit("Theirs")
		f.Git("switch", "--quiet", "topic")
		f.Write("n", bothEdited)
		_, _ = f.Try("merge", "--autostash", "main")
		merge := func(files ...domain.Path) step.Draft {
			return step.Draft{Message: "Merge main", Files: files, MayConclude: true}
		}
		refused(t, f.planError(draft("a", "b")), "operation-in-progress")
		refused(t, f.planError(merge("a")), "conflict", "unresolved conflicts in b")
		f.Write("a", "both\n")
		refused(t, f.planError(merge("a", "b")), "conflict", "markers remain in b")
		f.Write("b", "b\nmore\n")
		f.Write("next", "next\n")

		plan := f.commit(merge("a", "b"), draft("next"))
		var notes []string
		for _, file := range plan.Commits[0].Files {
			notes = append(notes, string(file.Path)+": "+strings.Join(file.Notes, ""))
		}
		equal(t, notes, []string{"a: conflict resolved", "b: stays as on this branch, without the other side's changes", "new: "})
		equal(t, f.Git("log", "-1", "--format=%P", "HEAD^"), ids[2]+" "+theirs)
		equal(t, []string{f.Status(), f.Git("stash", "list"), f.show("HEAD:a")}, []string{" M n", "", "both\n"})
		refused(t, f.buildError(step.Commit{Branch: "topic", Parent: f.Head(), Merges: []string{theirs}}), "merge-changed")
	})
}

func TestARewrittenBranchReplacesOnlyWhatIsTheUsers(t *testing.T) {
	t.Parallel()
	f, ids := branched(t)
	remote := f.AddRemote("origin")
	f.Git("push", "--quiet", "origin", "main", "topic")
	plan := func() (step.Push, error) {
		return f.repo.PlanPush(t.Context(), "origin", "topic", git.Target{Remote: "origin", Branch: "main", MayReplace: true})
	}
	publish := func() step.Push {
		p, err := plan()
		check(t, err)
		_, err = f.repo.Push(t.Context(), p)
		check(t, err)
		equal(t, remote.Git("rev-parse", "topic"), f.Head())
		return p
	}
	f.Git("reset", "--quiet", "--hard", ids[0])
	equal(t, publish().Overwrites(), []string{ids[2], ids[1]})

	f.rewrite(f.edited(reword("HEAD", "Better")))
	shown, err := plan()
	check(t, err)
	other := remote.Clone()
	other.Git("switch", "--quiet", "topic")
	other.Write("theirs", "theirs\n")
	other.Git("add", ".")
	other.Git("commit", "--quiet", "--author", "Zoe <zoe@example.com>", "--message", "Theirs")
	other.Git("push", "--quiet")
	_, err = f.repo.Push(t.Context(), shown)
	refused(t, err, "remote-moved")
	_, err = plan()
	refused(t, err, "not-fast-forward", "(Theirs) by Zoe")

	f.Git("reset", "--quiet", "--hard", other.Head())
	f.rewrite(f.edited(step.Edits{Drop: []string{"HEAD"}}))
	_, err = plan()
	refused(t, err, "drops-others-commit", "by Zoe")

	f.Git("reset", "--quiet", "--hard", other.Head())
	f.Write("theirs", "fixed\n")
	f.rewrite(f.folded(into("HEAD", "theirs")))
	equal(t, publish().Replaces[0].Author, "Zoe")

	remote.Git("branch", "--force", "main", "topic")
	f.Git("commit", "--quiet", "--amend", "--message", "Too late")
	_, err = plan()
	refused(t, err, "on-target")
}

func TestTheProcessesOfAFoldDoNotGrowWithItsDepth(t *testing.T) {
	f, ids := branched(t)
	processes := func(more int) int {
		for i := range more {
			f.Write("b", strings.Repeat("b\n", more+i))
			f.Git("commit", "--quiet", "--message", "More", "b")
		}
		f.Write("a", strings.Repeat("fixed\n", more))
		trace := f.t.TempDir() + "/trace"
		t.Setenv("GIT_TRACE", trace)
		f.rewrite(f.folded(into(ids[0], "a")))
		ids = strings.Fields(f.Git("rev-list", "--reverse", "main.."))
		return strings.Count(gittest.At(t, "/").Read(trace), "trace: built-in:")
	}
	equal(t, processes(2), processes(8))
}
