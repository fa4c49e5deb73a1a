package eventstore

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"time"

	"docket/domain"
	"docket/domain/forget"
)

// Amendment is a change to a log's past, with the events that record it.
type Amendment struct {
	// Erased are records with new Data.
	Erased []Record
	// Through is the last event to drop, or 0.
	Through int64
	// Batches are appended, each at the end of its stream.
	Batches []Batch
}

// Amend makes the change that plan returns, in the transaction that plan is
// given, so no append comes in between. The old content stays in the file's free
// pages until Scrub.
func (s *Store) Amend(ctx context.Context, plan func(History, *sql.Tx) (Amendment, error)) error {
	var refusal error
	err := s.Update(ctx, func(tx *sql.Tx) error {
		history, err := ReadHistory(ctx, tx)
		if err != nil {
			return err
		}
		var amendment Amendment
		if amendment, refusal = plan(history, tx); refusal != nil {
			return refusal
		} else if err := appendIn(ctx, tx, amendment.Batches); err != nil {
			return err
		}
		return unprotected(ctx, tx, amendment.apply)
	})
	if refusal != nil {
		return refusal
	}
	s.noteAmendments(ctx)
	return err
}

func (a Amendment) apply(ctx context.Context, tx *sql.Tx) error {
	for _, r := range a.Erased {
		if _, err := tx.ExecContext(ctx, "UPDATE events SET data = ? WHERE seq = ?", string(r.Data), r.Seq); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, "DELETE FROM events WHERE seq <= ?", a.Through)
	return err
}

// unprotected runs change without the triggers that keep the log append-only.
// No other connection ever sees them gone.
func unprotected(ctx context.Context, tx *sql.Tx, change func(context.Context, *sql.Tx) error) error {
	var drop, create string
	err := tx.QueryRowContext(ctx, `SELECT coalesce(group_concat('DROP TRIGGER ' || name, ';'), 'SELECT 1'), coalesce(group_concat(sql, ';'), 'SELECT 1')
		FROM sqlite_schema WHERE name IN ('events_no_update', 'events_no_delete')`).Scan(&drop, &create)
	if err == nil {
		_, err = tx.ExecContext(ctx, drop)
	}
	if err == nil {
		err = change(ctx, tx)
	}
	if err == nil {
		_, err = tx.ExecContext(ctx, create)
	}
	return err
}

func appendIn(ctx context.Context, tx *sql.Tx, batches []Batch) error {
	for _, batch := range batches {
		var last forget.Position
		err := tx.QueryRowContext(ctx, "SELECT seq, hash, (SELECT coalesce(max(version), 0) FROM events WHERE stream = ?) FROM events ORDER BY seq DESC LIMIT 1",
			batch.Stream).Scan(&last.Seq, &last.Hash, &batch.After)
		if err != nil {
			return err
		}
		records, err := batch.Following(last)
		if err != nil {
			return err
		}
		for _, r := range records {
			if _, err := tx.ExecContext(ctx, "INSERT INTO events ("+Columns+") VALUES ("+Placeholders+")", r.Values()...); err != nil {
				return err
			}
		}
	}
	return nil
}

// Following returns the batch, which must hold no secrets, as the records that follow a position.
func (b Batch) Following(last forget.Position) ([]Record, error) {
	records, err := b.records(func(event domain.Event) domain.Event { return event })
	for i := range records {
		r := &records[i]
		r.Seq = last.Seq + 1
		r.Hash = r.Digest(last.Hash)
		last = Next(last, r.Hash)
	}
	return records, err
}

const lastAmendment = "SELECT coalesce((SELECT seq FROM events WHERE stream = '" + forget.Stream + "' ORDER BY version DESC LIMIT 1), 0)"

// Edition differs whenever the log's past may.
func Edition(ctx context.Context, db Querier) (edition int64, err error) {
	err = db.QueryRowContext(ctx, lastAmendment).Scan(&edition)
	return edition, err
}

// noteAmendments begins a new generation if any process has amended the log.
func (s *Store) noteAmendments(ctx context.Context) {
	var edition int64
	// A log that cannot be read fails the caller's own query, with a better message.
	if s.file.Load().edition.QueryRowContext(context.WithoutCancel(ctx)).Scan(&edition) == nil && s.edition.Swap(edition) != edition {
		s.amendments.Add(1)
	}
}

// ErrReader means that old pages could not be overwritten yet.
var ErrReader = errors.New("another program is in the middle of reading it, as `docket log` is while its pager is open. Close that program and run this command again")

// Scrub overwrites all that was deleted from the file and its write-ahead log,
// and gives the room back.
func (s *Store) Scrub(ctx context.Context) error {
	return s.explain("scrub", s.inTurn(ctx, func() error {
		// A process that was killed while it put the log back has left a copy.
		if err := alone(ctx, s.path, func() error { return os.RemoveAll(s.path + draftSuffix) }); err != nil {
			return err
		}
		conn, err := s.DB().Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		if _, err := conn.ExecContext(ctx, "VACUUM"); err != nil {
			return err
		}
		return emptyJournal(ctx, conn)
	}))
}

// emptyJournal waits in short turns, because appends wait with it.
func emptyJournal(ctx context.Context, conn *sql.Conn) error {
	if _, err := conn.ExecContext(ctx, "PRAGMA busy_timeout = 500"); err != nil {
		return err
	}
	defer func() { _, _ = conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA "+busyTimeout) }()
	for range 30 {
		var busy, pages, moved int
		if err := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved); err != nil || busy == 0 {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return ErrReader
}
