package eventstore

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"time"
)

// Columns lists the events table's columns in the order that ScanRecord reads.
const Columns = "seq, stream, version, type, time, session, repo, key, data, hash"

// ScanRecord reads the current row of a query for Columns.
func ScanRecord(rows *sql.Rows) (r Record, err error) {
	var at string
	err = rows.Scan(&r.Seq, &r.Stream, &r.Version, &r.Type, &at, &r.Session, &r.Repo, &r.Key, (*[]byte)(&r.Data), &r.Hash)
	if err != nil {
		return r, err
	}
	if r.Time, err = time.Parse(time.RFC3339, at); err != nil {
		return r, fmt.Errorf("event %d: %w", r.Seq, err)
	}
	return r, nil
}

// Select yields the events that the SQL after "FROM events" picks. An error
// ends the sequence.
func (s *Store) Select(ctx context.Context, clauses string, args ...any) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		rows, err := s.readers.QueryContext(ctx, "SELECT "+Columns+" FROM events "+clauses, args...)
		if err != nil {
			yield(Record{}, s.explain("read", err))
			return
		}
		defer rows.Close()
		for rows.Next() {
			record, err := ScanRecord(rows)
			if !yield(record, s.explain("read", err)) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(Record{}, s.explain("read", err))
		}
	}
}

// Stream returns a stream's events after the given version.
func (s *Store) Stream(ctx context.Context, name string, after int64) ([]Record, error) {
	return Collect(s.Select(ctx, "WHERE stream = ? AND version > ? ORDER BY version", name, after))
}

// Page returns up to limit events after the given sequence number.
func (s *Store) Page(ctx context.Context, after int64, limit int) ([]Record, error) {
	return Collect(s.Select(ctx, "WHERE seq > ? ORDER BY seq LIMIT ?", after, limit))
}

// Head returns the last event's sequence number, or 0 for an empty log.
func (s *Store) Head(ctx context.Context) (seq int64, err error) {
	err = s.readers.QueryRowContext(ctx, "SELECT coalesce(max(seq), 0) FROM events").Scan(&seq)
	return seq, s.explain("read", err)
}

// Collect gathers a sequence of records up to its first error.
func Collect(records iter.Seq2[Record, error]) ([]Record, error) {
	var all []Record
	for record, err := range records {
		if err != nil {
			return nil, err
		}
		all = append(all, record)
	}
	return all, nil
}
