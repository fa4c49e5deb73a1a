package lock_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"docket/eventstore/lock"
)

func try(t *testing.T, l *lock.Lock, want bool) {
	t.Helper()
	if held, err := l.Try(); held != want || err != nil {
		t.Fatalf("Try gave %v, %v; want %v", held, err, want)
	}
}

func wantFiles(t *testing.T, dir string, want int) {
	t.Helper()
	if files, _ := os.ReadDir(dir); len(files) != want {
		t.Errorf("the folder holds %v, want %d files", files, want)
	}
}

// flock(2) treats each descriptor as it would a process.
func TestNoTwoHoldersWhileFilesComeAndGo(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "lock")
	// An exclusive holder weighs as much as all shared ones and more.
	const alone = 1000
	var inside, turns atomic.Int64
	hold := func(l *lock.Lock, weight int64) {
		if held, err := l.Try(); err != nil {
			t.Error(err)
		} else if held {
			now, seen := inside.Add(weight), l.Held()
			if now > alone || !seen {
				t.Errorf("the holders weigh %d; seen as held: %v", now, seen)
			}
			inside.Add(-weight)
			turns.Add(1)
			l.Release()
		}
	}
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			for turns.Load() < 3000 && !t.Failed() {
				switch i % 4 {
				case 0:
					lock.Sweep(dir, 0)
				case 1:
					hold(lock.Shared(path), 1)
				default:
					hold(lock.Exclusive(path), alone)
				}
			}
		})
	}
	group.Wait()
	lock.Sweep(dir, time.Hour)
	wantFiles(t, dir, 0)
}

func TestTheLastHolderDeletesTheFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "lock")
	a, b := lock.Shared(path), lock.Shared(path)
	try(t, a, true)
	try(t, b, true)
	a.Release()
	try(t, lock.Exclusive(path), false)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := lock.Exclusive(path).Wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("waiting gave %v", err)
	}
	b.Release()
	wantFiles(t, dir, 0)
}

func TestADeletedLockIsTakenAnewOrSeenToBeLost(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "locks")
	path := filepath.Join(dir, "lock")
	a, b := lock.Exclusive(path), lock.Exclusive(path)
	try(t, a, true)
	_ = os.RemoveAll(dir)
	try(t, a, true)
	try(t, b, false)

	_ = os.RemoveAll(dir)
	try(t, b, true)
	a.Release()
	try(t, a, false)
	b.Release()
}

func TestSweepSparesWhatIsHeldOrFresh(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	held := lock.Exclusive(filepath.Join(dir, "held"))
	try(t, held, true)
	defer held.Release()
	for name, text := range map[string]string{"killed": "", "fresh": "round", "stale": "round"} {
		_ = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
	}
	_ = os.Chtimes(filepath.Join(dir, "stale"), time.Time{}, time.Now().Add(-2*time.Hour))
	lock.Sweep(dir, time.Hour)
	if files, _ := os.ReadDir(dir); len(files) != 2 || files[0].Name() != "fresh" || files[1].Name() != "held" {
		t.Errorf("left %v", files)
	}
}

func TestAChildsCopyDoesNotKeepALockThatWasGivenUp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	first, child := lock.Shared(path), exec.CommandContext(t.Context(), "cat")
	try(t, first, true)
	child.ExtraFiles = []*os.File{first.File()}
	input, err := child.StdinPipe()
	if err = errors.Join(err, child.Start()); err != nil {
		t.Fatal(err)
	}
	first.Leave()
	try(t, lock.Exclusive(path), true)
	if err := errors.Join(input.Close(), child.Wait()); err != nil {
		t.Fatal(err)
	}
}
