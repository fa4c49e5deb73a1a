package git_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"docket/forge/local/git"
	"docket/forge/local/gittest"
	"docket/forge/local/internal/raw"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	var victim doomed
	if json.Unmarshal([]byte(os.Getenv(doomedVariable)), &victim) == nil {
		victim.work(context.Background())
		return
	}
	os.Exit(m.Run())
}

func open(tb testing.TB, dir string) *git.Repo {
	tb.Helper()
	repo, err := git.Open(tb.Context(), dir)
	check(tb, err)
	return repo
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// shell has git run a script, as it does for an alias or a hook.
func shell(script string) raw.Command {
	return raw.Command{Args: []string{"-c", "alias.script=!" + script, "script"}}
}

func TestOpenFindsTheTopFromALinkedSubfolder(t *testing.T) {
	r := gittest.New(t)
	r.Write("sub/a", "a\n")
	r.Commit("Start")
	r.Git("worktree", "add", "-q", "linked")
	want := git.Repo{Top: r.Path("linked"), GitDir: r.Path(".git/worktrees/linked"), CommonDir: r.Path(".git"), Folder: "sub/"}
	if got := *open(t, r.Path("linked/sub")); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOpenOutsideAWorkingTree(t *testing.T) {
	t.Setenv("LANGUAGE", "de")
	t.Setenv("LC_ALL", "C.UTF-8")
	for _, dir := range []string{t.TempDir(), gittest.NewBare(t).Dir} {
		if _, err := git.Open(t.Context(), dir); !errors.Is(err, git.ErrNotRepository) {
			t.Errorf("got %v, want ErrNotRepository", err)
		}
	}
}

func TestAFailureKeepsTheEndOfEachStream(t *testing.T) {
	repo := open(t, gittest.New(t).Dir)
	_, err := repo.Run(t.Context(), shell("yes é | head -n 90000; echo at https://user:secret@example.com/x >&2; exit 3"))
	failure, ok := errors.AsType[*git.Error](err)
	if !ok || git.ExitCode(err) != 3 {
		t.Fatalf("got %v, want exit status 3", err)
	}
	if n := utf8.RuneCountInString(failure.Stdout); n != 4000 || failure.Stderr != "at https://example.com/x\n" {
		t.Errorf("kept %d characters and %q", n, failure.Stderr)
	}
}

func TestCancellingStopsChildrenThatIgnoreTheSignal(t *testing.T) {
	git.Impatient(t)
	r := gittest.New(t)
	check(t, syscall.Mkfifo(r.Path("held"), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	repo := open(t, r.Dir)
	go func() {
		_, err := repo.Output(ctx, shell("trap '' INT TERM; sleep 600 3>held"))
		done <- err
	}()
	held, err := os.Open(r.Path("held"))
	check(t, err)
	defer held.Close()
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
	_, err = io.ReadAll(held) // It ends when the last child has gone.
	check(t, err)
}

func TestAReaderMayStopEarly(t *testing.T) {
	var first string
	check(t, open(t, gittest.New(t).Dir).Stream(t.Context(), shell("yes"), func(out io.Reader) (err error) {
		first, err = bufio.NewReader(out).ReadString('\n')
		return err
	}))
	if first != "y\n" {
		t.Errorf("read %q", first)
	}
}

func TestReadsLeaveTheIndexAlone(t *testing.T) {
	r := gittest.New(t)
	r.Write("a", "a\n")
	r.Commit("Start")
	check(t, os.Chtimes(r.Path("a"), time.Time{}, time.Unix(1e9, 0)))
	before := r.Read(".git/index")
	for _, read := range []string{"status", "diff", "diff --stat HEAD"} {
		_, err := open(t, r.Dir).Line(t.Context(), raw.Git(strings.Fields(read)...))
		check(t, err)
		if r.Read(".git/index") != before {
			t.Fatalf("git %s rewrote the index", read)
		}
	}
}
