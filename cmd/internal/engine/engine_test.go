package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/domain"
	"docket/eventstore"
)

func scratch(t *testing.T) settings.Paths {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "docket")
	return settings.Paths{Data: data, Config: filepath.Join(data, "config.toml")}
}

func start(t *testing.T, paths settings.Paths, env ...string) *engine.Engine {
	eng := engine.NewIn(paths, env)
	t.Cleanup(func() { check(t, eng.Close()) })
	return eng
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// counter opens a stream whose state is its length, and adds to folded for each event that it folds.
func counter(eng *engine.Engine, folded *int) *engine.Stream[int, domain.ReactionFailed] {
	machine := domain.Failures
	machine.Apply = func(count int, _ domain.Event) int { *folded++; return count + 1 }
	return engine.Open(eng, machine, "counter", eventstore.Scope{})
}

func wantCount(t *testing.T, stream *engine.Stream[int, domain.ReactionFailed], want int) {
	t.Helper()
	if count, _, err := stream.Do(t.Context(), domain.ReactionFailed{}); count != want || err != nil {
		t.Fatalf("counted %d, %v; want %d", count, err, want)
	}
}

func TestACommandDoesNotFoldItsStreamAgain(t *testing.T) {
	paths, folded := scratch(t), 0
	eng := start(t, paths)
	for n := 1; n <= 100; n++ {
		folded = 0
		wantCount(t, counter(eng, &folded), n)
	}
	if folded != 1 {
		t.Errorf("the last command folded %d events", folded)
	}
	for range 2 {
		check(t, counter(start(t, paths), &folded).Add(t.Context(), "once", domain.ReactionFailed{}))
	}
	if folded != 1 {
		t.Errorf("adding from a new process folded %d events", folded-1)
	}
	wantCount(t, counter(eng, &folded), 102)
}

func TestNothingIsDecidedOnALogThatWasReplaced(t *testing.T) {
	paths, folded := scratch(t), 0
	eng := start(t, paths)
	stream := counter(eng, &folded)
	for n := 1; n <= 40; n++ {
		wantCount(t, stream, n)
	}
	check(t, os.RemoveAll(paths.Data))
	wantCount(t, counter(start(t, paths), &folded), 1)
	wantCount(t, counter(eng, &folded), 2)
	wantCount(t, stream, 3)
}

func TestAProcessOutlivesItsFolderAndSaysSoOnce(t *testing.T) {
	paths, folded := scratch(t), 0
	eng, other := start(t, paths), start(t, paths)
	var told []string
	eng.OnLoss(func(loss engine.Loss) { told = append(told, loss.String()) })
	id, err := eng.Process()
	check(t, errors.Join(err, os.WriteFile(paths.Config, nil, 0o600)))
	_, err = eng.Config()
	check(t, err)
	wantCount(t, counter(eng, &folded), 1)

	for n, gone := range []string{paths.Data, paths.Locks()} {
		check(t, os.RemoveAll(gone))
		wantCount(t, counter(eng, &folded), n+2)
		if !other.Alive(id) {
			t.Errorf("it seems dead once %s is deleted", gone)
		}
	}
	if len(told) != 1 || !strings.Contains(told[0], "put it back") || !strings.Contains(told[0], "config.toml has gone") {
		t.Errorf("told %q", told)
	}
	check(t, eng.Close())
	if left, _ := os.ReadDir(paths.Locks()); other.Alive(id) || len(left) > 0 {
		t.Errorf("it seems alive after its end, or left %v", left)
	}
}

func TestBackgroundWorkSweepsLocksAndLogsItsTrouble(t *testing.T) {
	paths := scratch(t)
	eng, clock := start(t, paths), clockwork.NewFakeClock()
	eng.Clock = clock
	_, err := eng.Store(t.Context())
	killed := filepath.Join(paths.Locks(), "process-killed")
	check(t, errors.Join(err, os.Mkdir(paths.Locks(), 0o700), os.WriteFile(killed, nil, 0o600)))

	ctx, stop := context.WithCancel(t.Context())
	var steps, reports int
	var running sync.WaitGroup
	running.Go(func() {
		eng.Repeat(ctx, func(error) { reports++ }, func(context.Context) (time.Duration, error) { steps++; return 0, errors.New("stuck") })
	})
	for range 3 {
		check(t, clock.BlockUntilContext(ctx, 1))
		clock.Advance(engine.Heartbeat)
	}
	check(t, clock.BlockUntilContext(ctx, 1))
	stop()
	running.Wait()
	text, _ := os.ReadFile(paths.Diagnostics())
	if _, err := os.Stat(killed); err == nil || steps != 4 || reports != 1 || strings.Count(string(text), "stuck") != 1 {
		t.Errorf("%d steps, %d reports, the stale lock: %v, logged %q", steps, reports, err, text)
	}
}

func TestTheDiagnosticLogIsPrivateRedactedAndBounded(t *testing.T) {
	const token = "hunter2-hunter2-hunter2"
	paths := scratch(t)
	start(t, paths).Log().Debug("not worth a file")
	if _, err := os.Stat(paths.Data); err == nil {
		t.Fatal("the folder was made with nothing to log")
	}
	var group sync.WaitGroup
	for range 4 {
		log := start(t, paths, "MY_TOKEN="+token).Log()
		group.Go(func() {
			for range 300 {
				log.Warn("sent "+token, "error", fmt.Errorf("%s\x1b[2J\n%s", token, strings.Repeat("x", 3000)))
			}
		})
	}
	group.Wait()
	files, _ := filepath.Glob(filepath.Join(paths.Data, "*"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		info, _ := os.Stat(file)
		if len(text) > 1<<20+10_000 || info.Mode().Perm() != 0o600 || strings.Contains(string(text), token) || slices.Contains(text, 0x1b) {
			t.Errorf("%s has mode %v and %d bytes: %.200q", file, info.Mode(), len(text), text)
		}
	}
	if len(files) == 0 || len(files) > 2 {
		t.Errorf("wrote %v", files)
	}
}

func TestBackoffDoublesUpToItsLimit(t *testing.T) {
	waits := engine.Backoff{First: time.Minute, Longest: 15 * time.Minute}
	for failures, want := range map[int]time.Duration{1: 1, 2: 2, 4: 8, 5: 15, 1 << 40: 15} {
		if got := waits.After(failures); got != want*time.Minute {
			t.Errorf("after %d failures waited %v", failures, got)
		}
	}
	if got := (engine.Backoff{First: 2 * time.Hour, Longest: time.Hour}).After(1); got != time.Hour {
		t.Errorf("a first wait beyond the limit was %v", got)
	}
}
