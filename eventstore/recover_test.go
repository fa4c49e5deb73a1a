package eventstore_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"docket/eventstore"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// listened returns a log of two events, and the losses that it reports.
func listened(t *testing.T) (*eventstore.Store, *[]eventstore.Loss) {
	store, losses := open(t, logPath(t)), new([]eventstore.Loss)
	store.OnLoss = func(loss eventstore.Loss) { *losses = append(*losses, loss) }
	mustAppend(t, store, note("a", 0, "one", "two"))
	return store, losses
}

func wantLog(t *testing.T, path string, events int64) {
	t.Helper()
	if got := verified(t, open(t, path)); got != events {
		t.Errorf("%s holds %d events, want %d", filepath.Base(path), got, events)
	}
}

func wantLoss(t *testing.T, losses *[]eventstore.Loss, restored bool) {
	t.Helper()
	if !slices.Equal(*losses, []eventstore.Loss{{Restored: restored}}) {
		t.Errorf("reported %+v, want one with Restored: %v", *losses, restored)
	}
}

func TestALostLogIsPutBackBeforeAnAppendCounts(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(path string) error{
		"file deleted":   os.Remove,
		"wal deleted":    func(path string) error { return os.Remove(path + "-wal") },
		"shm deleted":    func(path string) error { return os.Remove(path + "-shm") },
		"folder deleted": func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
		"folder moved":   func(path string) error { return os.Rename(filepath.Dir(path), filepath.Dir(path)+".old") },
	} {
		t.Run(name, func(t *testing.T) {
			store, losses := listened(t)
			check(t, lose(store.Path()))
			mustAppend(t, store, note("a", 2, "three"))
			check(t, store.Recover(t.Context()))
			wantLog(t, store.Path(), 3)
			wantLoss(t, losses, true)
			if info, err := os.Stat(store.Path()); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("the file is %v, %v", info, err)
			}
		})
	}
}

func TestADamagedLogThatIsMovedAwayStaysAwayAndWhole(t *testing.T) {
	t.Parallel()
	store, losses := listened(t)
	_, err := store.DB().Exec(`DROP TRIGGER events_no_update; UPDATE events SET data = '{}' WHERE seq = 1`)
	check(t, errors.Join(err, os.Rename(store.Path(), store.Path()+".bad")))
	if _, err := store.Append(t.Context(), note("a", 2, "three")); !errors.Is(err, eventstore.ErrConflict) {
		t.Errorf("an append that was decided on the old log gave %v", err)
	}
	wantLog(t, store.Path(), 0)
	wantLoss(t, losses, false)
	if head, err := open(t, store.Path()+".bad").Head(t.Context()); head != 2 {
		t.Errorf("the moved log holds %d events, %v", head, err)
	}
}

func TestALogThatIsInPlaceAlreadyIsKept(t *testing.T) {
	t.Parallel()
	t.Run("a backup", func(t *testing.T) {
		store, losses := listened(t)
		_, err := store.DB().Exec("VACUUM INTO ?", store.Path()+".backup")
		mustAppend(t, store, note("a", 2, "three"))
		check(t, errors.Join(err, os.Rename(store.Path()+".backup", store.Path())))
		check(t, store.Recover(t.Context()))
		wantLog(t, store.Path(), 2)
		wantLoss(t, losses, false)
	})
	t.Run("another process's new one", func(t *testing.T) {
		store, losses := listened(t)
		check(t, os.Remove(store.Path()))
		other := open(t, store.Path())
		mustAppend(t, other, note("b", 0, "one"))
		mustAppend(t, store, note("c", 0, "one"))
		mustAppend(t, other, note("b", 1, "two"))
		wantLog(t, store.Path(), 3)
		wantLoss(t, losses, false)
	})
}

func TestNothingCountsWhileTheLogCannotBePutBack(t *testing.T) {
	t.Parallel()
	store, losses := listened(t)
	dir := filepath.Dir(store.Path())
	check(t, errors.Join(os.RemoveAll(dir), os.WriteFile(dir, nil, 0o600)))
	if _, err := store.Append(t.Context(), note("a", 2, "three")); err == nil {
		t.Error("an append went into nothing")
	}
	check(t, os.Remove(dir))
	mustAppend(t, store, note("a", 2, "three"))
	wantLog(t, store.Path(), 3)
	wantLoss(t, losses, true)
}

func TestWritersLoseAndRepeatNothingWhileTheLogIsDeleted(t *testing.T) {
	t.Parallel()
	const writers, each = 4, 60
	path := logPath(t)
	var stores []*eventstore.Store
	for range writers {
		stores = append(stores, open(t, path))
	}
	var group sync.WaitGroup
	for i, store := range stores {
		group.Go(func() {
			for version := range int64(each) {
				if i == 0 && version == each/3 {
					_ = os.Remove(path)
				}
				if _, err := store.Append(t.Context(), note(fmt.Sprint(i), version, "text")); err != nil {
					t.Errorf("writer %d, version %d: %v", i, version, err)
					return
				}
			}
		})
	}
	group.Wait()
	wantLog(t, path, writers*each)
}
