package eventstore_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"docket/eventstore"
	"docket/migrations"
)

type noted struct {
	Text string `json:"text"`
}

func (noted) Type() string { return "test.noted" }

func note(stream string, after int64, texts ...string) eventstore.Batch {
	batch := eventstore.Batch{Stream: stream, After: after, Time: time.Now(), Scope: eventstore.Scope{Session: "s", Repo: "/r"}}
	for _, text := range texts {
		batch.Events = append(batch.Events, noted{text})
	}
	return batch
}

func logPath(tb testing.TB) string { return filepath.Join(tb.TempDir(), "a folder?#%", "docket.db") }

func open(tb testing.TB, path string) *eventstore.Store {
	tb.Helper()
	store, err := eventstore.Open(tb.Context(), path)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = store.Close() })
	return store
}

func mustAppend(tb testing.TB, store *eventstore.Store, batch eventstore.Batch) []eventstore.Record {
	tb.Helper()
	records, err := store.Append(context.Background(), batch)
	if err != nil {
		tb.Fatal(err)
	}
	return records
}

// verified returns how many events the log holds, having checked their chain.
func verified(tb testing.TB, store *eventstore.Store) int64 {
	tb.Helper()
	var chain eventstore.Chain
	for record, err := range store.Select(tb.Context(), "ORDER BY seq") {
		if err = errors.Join(err, chain.Extend(record)); err != nil {
			tb.Fatal(err)
		}
	}
	return chain.Seq
}

func TestAppendChecksVersionsAndKeys(t *testing.T) {
	store := open(t, logPath(t))
	keyed := note("a", 0, "one", "two")
	keyed.Key = "once"
	mustAppend(t, store, keyed)

	elsewhere := note("b", 0, "three")
	elsewhere.Key = "once"
	for name, c := range map[string]struct {
		batch eventstore.Batch
		want  error
	}{
		"stale version":  {note("a", 1, "x"), eventstore.ErrConflict},
		"future version": {note("a", 3, "x"), eventstore.ErrConflict},
		"same again":     {keyed, eventstore.ErrDuplicate},
		"key elsewhere":  {elsewhere, eventstore.ErrDuplicate},
	} {
		if _, err := store.Append(t.Context(), c.batch); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	mustAppend(t, store, note("a", 2, "a <b> & c"))
	records, err := store.Stream(t.Context(), "a", 2)
	if err != nil || len(records) != 1 || string(records[0].Data) != `{"text":"a <b> & c"}` || verified(t, store) != 3 {
		t.Errorf("got %+v, %v", records, err)
	}
}

func TestAnotherWritersAppendIsSeenAsAConflict(t *testing.T) {
	path := logPath(t)
	ours, theirs := open(t, path), open(t, path)
	mustAppend(t, ours, note("a", 0, "one"))
	mustAppend(t, theirs, note("a", 1, "two"))
	mustAppend(t, ours, note("b", 0, "elsewhere"))
	if _, err := ours.Append(t.Context(), note("a", 1, "late")); !errors.Is(err, eventstore.ErrConflict) {
		t.Errorf("got %v", err)
	}
	mustAppend(t, ours, note("a", 2, "three"))
}

func TestTheLogIsPrivateDurableAndAppendOnly(t *testing.T) {
	path := logPath(t)
	store := open(t, path)
	mustAppend(t, store, note("a", 0, "one"))
	for name, want := range map[string]os.FileMode{filepath.Dir(path): 0o700, path: 0o600, path + "-wal": 0o600, path + "-shm": 0o600} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2"} {
		var got string
		if err := store.DB().QueryRow("PRAGMA " + pragma).Scan(&got); err != nil || got != want {
			t.Errorf("%s is %q, %v", pragma, got, err)
		}
	}
	for _, statement := range []string{"UPDATE events SET data = '{}'", "DELETE FROM events"} {
		if _, err := store.DB().Exec(statement); err == nil {
			t.Errorf("%s succeeded", statement)
		}
	}
}

func TestOneOfManyRacingAppendsWins(t *testing.T) {
	store := open(t, logPath(t))
	var racers sync.WaitGroup
	for i := range 64 {
		racers.Go(func() {
			if _, err := store.Append(t.Context(), note("shared", 0, "mine")); err != nil && !errors.Is(err, eventstore.ErrConflict) {
				t.Error(err)
			}
			if _, err := store.Append(t.Context(), note(fmt.Sprint(i), 0, "own")); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if got := verified(t, store); got != 65 {
		t.Errorf("the log has %d events, want 65", got)
	}
}

// child runs the calling test again in another process, where childLog is set.
func child(t *testing.T, path string) *exec.Cmd {
	command := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), "CHILD_LOG="+path)
	return command
}

func childLog() string { return os.Getenv("CHILD_LOG") }

func TestManyProcessesStartAndWriteAtOnce(t *testing.T) {
	const processes, appends = 16, 20
	if childLog() != "" {
		store := open(t, childLog())
		for i := range int64(appends) {
			mustAppend(t, store, note(fmt.Sprint(os.Getpid()), i, "x"))
		}
		return
	}
	path := logPath(t)
	var children sync.WaitGroup
	for range processes {
		children.Go(func() {
			if output, err := child(t, path).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	children.Wait()
	if got := verified(t, open(t, path)); got != processes*appends {
		t.Errorf("the log has %d events", got)
	}
}

func TestAFullDiskLosesNothingAndHeals(t *testing.T) {
	if childLog() == "" {
		if output, err := child(t, logPath(t)).CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, output)
		}
		return
	}
	// A limit on file size fails writes as a full disk does, and needs no privilege.
	store := open(t, childLog())
	var limit syscall.Rlimit
	signal.Ignore(syscall.SIGXFSZ)
	if err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit),
		syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 300_000, Max: limit.Max})); err != nil {
		t.Fatal(err)
	}
	var acknowledged int64
	var err error
	for ; ; acknowledged++ {
		if _, err = store.Append(t.Context(), note("a", acknowledged, strings.Repeat("x", 5000))); err != nil {
			break
		}
	}
	if !strings.Contains(err.Error(), "space") || acknowledged == 0 {
		t.Errorf("after %d appends: %v", acknowledged, err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	mustAppend(t, store, note("a", acknowledged, "again"))
	if got := verified(t, store); got != acknowledged+1 {
		t.Errorf("the log has %d events, want %d", got, acknowledged+1)
	}
}

func TestAnUnusableLogIsExplainedAndLeftAlone(t *testing.T) {
	newer := logPath(t)
	store := open(t, newer)
	mustAppend(t, store, note("a", 0, "one"))
	err := store.Update(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)")
		return err
	})
	corrupt := filepath.Join(t.TempDir(), "docket.db")
	if err := errors.Join(err, store.Close(), os.WriteFile(corrupt, bytes.Repeat([]byte("rubbish "), 1000), 0o600)); err != nil {
		t.Fatal(err)
	}
	for path, hint := range map[string]string{newer: "Upgrade Docket", corrupt: "restore a backup", corrupt + "/inside/docket.db": "DOCKET_HOME"} {
		before, _ := os.ReadFile(path)
		_, err := eventstore.Open(t.Context(), path)
		if err == nil || !strings.Contains(err.Error(), hint) || errors.Is(err, migrations.ErrNewer) != (path == newer) {
			t.Errorf("%s: %v", path, err)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s was changed", path)
		}
	}
}

func TestAReadOnlyFolderIsExplained(t *testing.T) {
	if childLog() == "" {
		dir, err := os.MkdirTemp("", "read-only")
		if err = errors.Join(err, os.Chmod(dir, 0o555)); err != nil {
			t.Fatal(err)
		}
		defer os.Remove(dir)
		if output, err := child(t, filepath.Join(dir, "docket.db")).CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, output)
		}
		return
	}
	_ = syscall.Setuid(65534) // root ignores permissions; anyone else stays who they are
	if _, err := eventstore.Open(t.Context(), childLog()); err == nil || !strings.Contains(err.Error(), "writable") {
		t.Errorf("got %v", err)
	}
}

func TestARestoredCopyGetsItsJournalModeBack(t *testing.T) {
	backup := filepath.Join(t.TempDir(), "docket.db")
	if _, err := open(t, logPath(t)).DB().Exec("VACUUM INTO ?", backup); err != nil {
		t.Fatal(err)
	}
	var mode string
	if err := open(t, backup).DB().QueryRow("PRAGMA journal_mode").Scan(&mode); err != nil || mode != "wal" {
		t.Errorf("the mode is %q (%v)", mode, err)
	}
}
