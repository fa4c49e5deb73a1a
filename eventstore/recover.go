package eventstore

import (
	"context"
	"database/sql"
	"os"
)

// Loss says that the log's file was deleted, moved or replaced while it was open.
type Loss struct {
	// Restored says that the file now at the path holds every earlier event.
	Restored bool
}

// Generation counts the losses, erasures and prunings that Recover has seen. What was read in an earlier generation may not
// be in the log any more.
func (s *Store) Generation() int { return s.file.Load().generation + int(s.amendments.Load()) }

// Recover brings Generation up to date. If the log's file is lost, it puts a copy of
// the open database in its place, unless that is damaged or another log is
// there already, and goes on with whatever is at the path.
func (s *Store) Recover(ctx context.Context) error {
	if s.file.Load().inPlace() {
		s.noteAmendments(ctx)
		return nil
	}
	return s.inTurn(ctx, func() error {
		if s.file.Load().inPlace() {
			return nil
		}
		_, err := s.reopen()
		return err
	})
}

// reopen needs the turn. It cannot be cancelled, because appends wait for it.
func (s *Store) reopen() (loss Loss, _ error) {
	if s.closed {
		return loss, s.explain("restore", sql.ErrConnDone)
	}
	ctx, old := context.Background(), s.file.Load()
	last, unreadable := old.writer.last()
	if err := alone(ctx, s.path, func() error { return old.putBack(ctx) }); err != nil {
		return loss, s.explain("restore", err)
	}
	next, err := openFile(ctx, s.path)
	if err != nil {
		return loss, s.explain("open", err)
	}
	next.generation = old.generation + 1
	loss.Restored = unreadable == nil && next.holds(ctx, last)
	s.file.Store(next)
	_ = old.close() // SQLite touches nothing at the path of a file that has moved
	if s.OnLoss != nil {
		s.OnLoss(loss)
	}
	return loss, nil
}

// putBack leaves at the path a copy of f, another log, or nothing.
func (f *file) putBack(ctx context.Context) error {
	// A file that was moved away lacks what is still in the write-ahead log.
	_, _ = f.writer.conn.ExecContext(ctx, "PRAGMA wal_checkpoint(PASSIVE)") // as far as it goes
	if (missing(f.path) || f.has("")) && f.sound(ctx) {
		return f.copyToPath(ctx)
	}
	// Another log must not be opened with this one's journals.
	for _, suffix := range journals {
		if f.lacks("") && f.has(suffix) {
			if err := os.Remove(f.path + suffix); err != nil {
				return err
			}
		}
	}
	return nil
}

// sound is false for a log that its user had reason to move away.
func (f *file) sound(ctx context.Context) bool {
	var verdict string
	if err := f.writer.conn.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict != "ok" {
		return false
	}
	history, err := ReadHistory(ctx, f.writer.conn)
	if err == nil {
		_, err = history.Check(nil)
	}
	return err == nil
}

// draftSuffix is that of a copy that is yet to take the log's place.
const draftSuffix = ".restoring"

func (f *file) copyToPath(ctx context.Context) error {
	draft := f.path + draftSuffix
	defer os.Remove(draft)
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	if _, err := f.writer.conn.ExecContext(ctx, "VACUUM INTO ?", draft); err != nil {
		return err
	}
	if err := removeJournals(f.path); err != nil {
		return err
	}
	return os.Rename(draft, f.path)
}

// holds reports whether f has the record and so, by its hash, all before it.
func (f *file) holds(ctx context.Context, r *Record) (found bool) {
	err := f.readers.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM events WHERE seq = ? AND hash = ?)", r.Seq, r.Hash).Scan(&found)
	return r.Seq == 0 || err == nil && found
}
