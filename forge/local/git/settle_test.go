package git_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"docket/domain/step"
	"docket/forge/local/git"
)

// built returns an approved commit of the file a, and its id.
func (f fixture) built() (step.Commit, string) {
	f.t.Helper()
	f.Write("a", "edited again\n")
	c := f.plan(draft("a")).Commits[0]
	built, err := f.build(c)
	check(f.t, err)
	return c, built.ID
}

func TestSettleCommit(t *testing.T) {
	f := started(t)
	f.Write("b", "staged\n")
	f.Git("add", "b")
	c, id := f.built()
	settle := func(id string, want git.Outcome) {
		t.Helper()
		equal(t, f.repo.SettleCommit(t.Context(), c, id).Outcome, want)
	}
	settle("", git.NotDone)
	settle(id, git.NotDone)
	settle(strings.Repeat("1", 40), git.NotDone) // as if pruned

	f.Git("update-ref", "refs/heads/main", id)
	equal(t, f.Status(), "MM a\nM  b")
	settle(id, git.Done)
	equal(t, f.Status(), "M  b")

	f.Write("a", "later\n")
	f.Commit("Later")
	settle(id, git.Done)
	equal(t, f.Status(), "")

	f.Git("reset", "-q", c.Parent)
	settle(id, git.Undone)
	f.Git("switch", "-qc", "other")
	f.Git("branch", "-D", "main")
	settle(id, git.Undone)
	f.Remove(".git/logs")
	settle(id, git.Unknown)
}

func TestSettleAFirstCommit(t *testing.T) {
	f := started(t)
	f.Remove(".git")
	f.Git("init", "-q")
	c, id := f.built()
	equal(t, f.repo.SettleCommit(t.Context(), c, id), git.Settlement{Outcome: git.NotDone})
}

func TestSettlePush(t *testing.T) {
	f, origin := onTopic(t)
	p := f.planPush()
	settle := func(want git.Outcome) {
		t.Helper()
		equal(t, f.repo.SettlePush(t.Context(), p).Outcome, want)
	}
	settle(git.NotDone)
	f.Git("push", "-q", "origin", "topic")
	settle(git.Done)
	equal(t, f.Git("rev-parse", "@{upstream}"), p.Commit)
	origin.Git("branch", "-f", "topic", origin.Git("commit-tree", "-m", "On top", "-p", "topic", "topic^{tree}"))
	settle(git.Done)
	origin.Git("branch", "-f", "topic", "main")
	settle(git.Unknown)
	p.Expected = p.Target
	settle(git.NotDone)
	origin.Remove(".")
	settle(git.Unknown)
}

// doomed is the work of a process that is killed while git runs.
type doomed struct {
	Dir, ID string
	Commit  step.Commit
	Push    step.Push
}

const doomedVariable = "DOCKET_TEST_DOOMED"

func (d doomed) work(ctx context.Context) {
	repo, _ := git.Open(ctx, d.Dir)
	if d.ID != "" {
		_, _ = repo.Land(ctx, d.Commit, d.Commit.Parent, d.ID)
	} else {
		_, _ = repo.Push(ctx, d.Push)
	}
}

// killDuring kills a process at work once it has reached the hook that install
// is given, and returns a function that lets the orphaned hook go on.
func (f fixture) killDuring(work doomed, install func(script string)) (release func()) {
	f.t.Helper()
	gate := f.Path(".git/gate")
	check(f.t, syscall.Mkfifo(gate, 0o600))
	install(`[ "${1:-prepared}" != prepared ] || [ ! -p '` + gate + `' ] || cat '` + gate + `'`)
	work.Dir = f.Dir
	encoded, err := json.Marshal(work)
	check(f.t, err)
	victim := exec.Command(os.Args[0])
	victim.Env = append(os.Environ(), doomedVariable+"="+string(encoded))
	check(f.t, victim.Start())
	held, err := os.OpenFile(gate, os.O_WRONLY, 0)
	check(f.t, err)
	f.Remove(".git/gate")
	check(f.t, victim.Process.Kill())
	failed(f.t, victim.Wait(), "killed")
	return func() { held.Close() }
}

func TestSettlingWaitsForACommitThatOutlivedItsParent(t *testing.T) {
	f := newFixture(t)
	c, id := f.built()
	release := f.killDuring(doomed{Commit: c, ID: id}, func(script string) { f.Hook("reference-transaction", script) })
	t.Run("for a bounded time", func(t *testing.T) {
		git.Impatient(t)
		s := f.repo.SettleCommit(t.Context(), c, id)
		equal(t, s.Outcome, git.Unknown)
		contains(t, strings.Join(s.Warnings, ""), "still be running")
	})
	go release()
	equal(t, f.repo.SettleCommit(t.Context(), c, id), git.Settlement{Outcome: git.Done})
	equal(t, f.Status(), "")
}

func TestSettlingWaitsForAPushThatOutlivedItsParent(t *testing.T) {
	f, origin := onTopic(t)
	p := f.planPush()
	go f.killDuring(doomed{Push: p}, func(script string) { origin.Hook("pre-receive", script) })()
	equal(t, f.repo.SettlePush(t.Context(), p), git.Settlement{Outcome: git.Done})
	equal(t, origin.Git("rev-parse", "topic"), p.Commit)
}
