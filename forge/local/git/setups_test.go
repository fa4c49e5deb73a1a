package git_test

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

func TestCommitsUnderUnusualSettings(t *testing.T) {
	for _, settings := range []string{
		"core.splitIndex=true",
		"feature.manyFiles=true core.untrackedCache=true",
		"diff.renames=copies diff.noprefix=true diff.external=false color.ui=always status.renames=copies status.branch=true",
		"apply.whitespace=error submodule.recurse=true status.showUntrackedFiles=no",
	} {
		t.Run(settings, func(t *testing.T) {
			f := started(t)
			for setting := range strings.FieldsSeq(settings) {
				f.Git(append([]string{"config"}, strings.Split(setting, "=")...)...)
			}
			f.Hook("pre-commit", "git diff --cached --no-ext-diff --check")
			f.Write("b", "staged\n")
			f.Git("add", "b")
			f.Write("n", bothEdited)
			f.Write("new", "new\n")
			f.commit(hunks(topHunk), draft("n", "new"))
			equal(t, f.Status(), "M  b")
		})
	}
}

func TestAHookThatStashesOtherWork(t *testing.T) {
	f := started(t)
	f.Hook("pre-commit", `git stash -q --keep-index --include-untracked && cat b >.git/seen && git stash pop -q`)
	f.Write("a", "edited\n")
	f.Write("b", "staged\n")
	f.Git("add", "b")
	f.Write("new", "new\n")
	f.commit(draft("a"))
	equal(t, f.Read(".git/seen"), "b\n")
	equal(t, f.Status(), "M  b\n?? new")
}

func TestSigningWithGPG(t *testing.T) {
	gpg := gittest.Need(t, "gpg")
	home, err := os.MkdirTemp("", "gpg") // The agent's socket needs a short path.
	check(t, err)
	t.Setenv("GNUPGHOME", home)
	t.Cleanup(func() {
		_ = exec.Command("gpgconf", "--homedir", home, "--kill", "all").Run()
		_ = os.RemoveAll(home)
	})
	f := newFixture(t)
	f.Git("config", "commit.gpgSign", "true")
	f.Write("a", "edited\n")
	failed(t, f.buildError(f.plan(draft("a")).Commits[0]), "could not be signed")

	check(t, exec.Command(gpg, "--batch", "--passphrase", "", "--quick-generate-key", "Author <author@example.com>", "ed25519").Run())
	f.commit(draft("a"))
	f.Git("verify-commit", "HEAD")
}

func TestAPushFromAShallowCloneOfOneBranch(t *testing.T) {
	source, origin := onTopic(t)
	source.Git("push", "-q", "origin", "topic:main")
	clone := gittest.At(t, t.TempDir())
	clone.Git("clone", "-q", "--depth=1", "file://"+origin.Dir, ".")
	f := wrap(t, clone)
	f.Git("switch", "-qc", "topic")
	tip := f.Commit("Mine")
	source.Commit("Theirs")
	source.Git("push", "-q", "origin", "topic:main")

	p := f.planPush()
	equal(t, p.Outgoing, []step.Summary{{ID: tip, Subject: "Mine"}})
	result, err := f.repo.Push(t.Context(), p)
	check(t, err)
	equal(t, result, git.Result{Output: result.Output})
	equal(t, origin.Git("rev-parse", "topic")+f.Git("config", "branch.topic.remote"), tip+"origin")
}

func TestAHookDeclaredInTheSettingsCountsWhereGitKnowsIt(t *testing.T) {
	f := started(t)
	f.Git("config", "hook.lint.event", "pre-commit")
	f.Git("config", "hook.lint.command", "false")
	f.Write("a", "edited\n")
	ours := f.buildError(f.plan(draft("a")).Commits[0])
	_, gits := f.Try("commit", "-am", "Change")
	equal(t, ours == nil, gits == nil)
}

// Like lint-staged, the hook hides unstaged edits and restores them on Ctrl-C.
func TestAStoppedHookGetsToPutEditsBack(t *testing.T) {
	f := newFixture(t)
	// Otherwise a test that runs in the background hands on an ignored signal.
	_, restore := signal.NotifyContext(t.Context(), os.Interrupt)
	defer restore()
	check(t, syscall.Mkfifo(f.Path(".git/held"), 0o600))
	f.Hook("pre-commit", `cp n .git/kept; git checkout -q -- n; trap 'cp .git/kept n; exit 1' INT; sh -c 'exec sleep 600 3>.git/held'`)
	f.Write("n", bothEdited)
	c := f.plan(hunks(topHunk)).Commits[0]
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		held, _ := os.Open(f.Path(".git/held")) // It returns once the hook is at work.
		defer held.Close()
		cancel()
	}()
	_, err := f.repo.Build(ctx, c, c.Parent)
	failed(t, err, "canceled")
	equal(t, f.Read("n"), bothEdited)
}

func TestAMessageSurvivesAnotherCommitEncoding(t *testing.T) {
	f := started(t)
	f.Git("config", "i18n.commitEncoding", "latin1")
	f.Write("n", bothEdited)
	f.commit(step.Draft{Message: "Café", Hunks: topHunk}, step.Draft{Message: "Thé", Files: []domain.Path{"n"}})
	equal(t, f.Git("log", "-2", "--encoding=UTF-8", "--format=%s"), "Thé\nCafé")
}

func TestARepositoryWithSHA256(t *testing.T) {
	t.Parallel()
	r := gittest.At(t, t.TempDir())
	r.Git("init", "--quiet", "--object-format=sha256")
	f := wrap(t, r)
	f.Write("a", "a\n")
	f.Write("n", numbers)
	f.commit(draft("."))
	f.Git("mv", "a", "c")
	f.Write("n", bothEdited)
	f.commit(hunks(topHunk), draft("c"), draft("n"))
	equal(t, f.Status(), "")
}
