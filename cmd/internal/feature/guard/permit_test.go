package guard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/forge/local/gittest"
)

// onTopic gives the world a remote that has main, and checks out another branch.
func onTopic(w *testkit.World) (remoteRefs func() string) {
	remote := w.Repo.AddRemote("origin")
	w.Repo.Git("push", "-q", "origin", "main")
	w.Repo.Git("switch", "-qc", "topic")
	return func() string {
		return strings.Join(strings.Fields(remote.Git("for-each-ref", "--format=%(refname:short)")), " ")
	}
}

func wantEqual(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPermitEndsWithItsCallAndCoversWhatWasListed(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	remoteRefs := onTopic(w)
	w.BlockAfterDocket("forbidden")
	w.Repo.Script(".git/push.sh", "git push origin topic")
	w.Repo.Script(".git/loop.sh", "for i in 1 2 3; do "+commit+"; done")
	pi := w.Start()

	const push = "git push origin topic # forbidden"
	w.Model.Script(testkit.Together(testkit.Bash(push), testkit.Bash(".git/push.sh")))
	run(w, pi, ".git/push.sh", push, "git push origin topic & # forbidden", ".git/push.sh")
	for _, option := range []string{"Allow once", "Block", "Block", "Block", "Allow once", "Block"} {
		answer(pi, option)
	}
	wantDialogs(t, pi, 6)
	wantEqual(t, remoteRefs(), "main")

	run(w, pi, commit+" && sh .git/loop.sh")
	answer(pi, "Allow once")
	for range 3 {
		wantText(t, answer(pi, "Block").Text, "A script")
	}
	wantDialogs(t, pi, 10)
	wantCommits(t, w, "2")

	run(w, pi, "for i in 1 2 3; do "+commit+"; done")
	wantText(t, answer(pi, "Allow once").Text, "up to 3 times", "repeats")
	wantDialogs(t, pi, 11)
	wantCommits(t, w, "5")
}

func TestAPermitDoesNotCoverWhatTheCommandMakesOfIt(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	remoteRefs := onTopic(w)
	other := w.Repo.AddRemote("other")
	w.Repo.Script(".git/repoint.sh", "git remote set-url --push origin "+other.Dir)
	w.Repo.Script(".git/generate.sh", "echo TOKEN=x > .env")
	w.Repo.Script(".git/inside.sh", "mkdir -p sub; cd sub; "+commit)
	pi := w.Start()
	for i, c := range [][2]string{
		{".git/repoint.sh && git push origin topic", other.Dir},
		{".git/generate.sh && git add -A && git commit -qm x", ".env"},
		{".git/inside.sh && " + commit, "/sub"},
	} {
		run(w, pi, c[0])
		answer(pi, "Allow once")
		wantText(t, answer(pi, "Block").Text, c[1])
		wantDialogs(t, pi, 2*i+2)
	}
	wantCommits(t, w, "1")
	wantEqual(t, remoteRefs()+other.Git("for-each-ref"), "main")
}

func TestARetryIsForAMinuteAndNotAfterEsc(t *testing.T) {
	t.Parallel()
	clock := clockwork.NewFakeClockAt(time.Now())
	w := inprocess.New(t, func(e *engine.Engine) { e.Clock = clock })
	pi := w.Start()
	run(w, pi, commit+" && false")
	answer(pi, "Allow once")
	wantDialogs(t, pi, 1)
	clock.Advance(61 * time.Second)
	run(w, pi, commit+" && false")
	answer(pi, "Block")
	wantDialogs(t, pi, 2)

	const slow = "touch .git/begun; sleep 600; " + commit
	run(w, pi, slow)
	answer(pi, "Allow once")
	w.Eventually("the command's start", func() bool { _, err := os.Stat(w.Repo.Path(".git/begun")); return err == nil })
	pi.Abort()
	wantDialogs(t, pi, 3)
	run(w, pi, slow)
	answer(pi, "Block")
	wantDialogs(t, pi, 4)
}

func TestScriptsAreGuardedThroughTheLossOfDocketsFiles(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := testkit.New(t)
	w.Repo.Script(".git/save.sh", commit)
	w.Repo.Script(".git/wipe.sh", `rm -rf "$DOCKET_HOME"; hash -r; .git/save.sh`)
	w.Repo.Script(".git/unplug.sh", `rm "$(echo "$PATH" | tr : '\n' | grep docket-shims- | tail -1)/ask"`)
	pi := w.Start()
	run(w, pi, ".git/wipe.sh", ".git/save.sh")
	answer(pi, "Block")
	answer(pi, "Block")
	wantDialogs(t, pi, 2)
	pi.AwaitNotify("put back")

	run(w, pi, ".git/unplug.sh && "+commit)
	answer(pi, "Allow once")
	wantDialogs(t, pi, 3)
	pi.AwaitNotify("/ask was deleted")
	wantCommits(t, w, "2")
}

func TestSessionsLeaveNoShimsBehindAndDoNotAnswerForEachOther(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	first := w.Start()
	run(w, first, "export -p > .git/environment")
	first.AwaitSettled()
	first.Quit()
	for range 3 {
		w.Start().Quit()
	}
	pi := w.Start()
	pi.Prompt("hello")
	folders, _ := filepath.Glob(filepath.Join(w.Paths.Shims(), "*", "git"))
	if len(folders) != 1 {
		t.Errorf("the shims are in %q", folders)
	}
	wantText(t, w.Run(w.Command("bash", "-c", ". .git/environment; "+commit)).Stderr, "out of reach")
	wantCommits(t, w, "1")
}

func TestSquashingItsOwnCommitsByHandTakesOneQuestion(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	pi := w.Start()
	for i, command := range []string{
		"echo a > a && git add a && git commit -qm a", "echo b > b && git add b && git commit -qm b", "git reset --soft HEAD~2 && git commit -qm both",
	} {
		run(w, pi, command)
		answer(pi, "Allow once")
		wantDialogs(t, pi, i+1)
	}
	wantCommits(t, w, "2")
}
