package eventstore

import (
	"context"
	"database/sql"
	"iter"
	"time"
)

// Columns lists the events table's columns in the order that ScanRecord reads.
const Columns = "seq, stream, version, type, time, session, repo, key, data, hash, remotes, agent, model, git_user, login"

// Placeholders has one for each of Columns.
const Placeholders = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?"

// Values returns what r stores in Columns.
func (r *Record) Values() []any {
	return []any{r.Seq, r.Stream, r.Version, r.Type, r.Time.UTC().Format(TimeFormat), r.Session, r.Repo, r.Key, string(r.Data), r.Hash,
		r.Remotes, r.Agent, r.Model, r.User, r.Login}
}

// ScanRecord reads the current row of a query for Columns, and any columns
// after those into extra.
func ScanRecord(rows *sql.Rows, extra ...any) (r Record, err error) {
	var at string
	fields := []any{&r.Seq, &r.Stream, &r.Version, &r.Type, &at, &r.Session, &r.Repo, &r.Key, (*[]byte)(&r.Data), &r.Hash,
		&r.Remotes, &r.Agent, &r.Model, &r.User, &r.Login}
	if err = rows.Scan(append(fields, extra...)...); err != nil {
		return r, err
	}
	if r.Time, err = time.Parse(time.RFC3339, at); err != nil {
		return r, &BrokenChain{r.Seq, "was edited: its time is not a time"}
	}
	return r, nil
}

// Query yields the records of a query for Columns.
func Query(ctx context.Context, db Querier, query string, args ...any) iter.Seq2[Record, error] {
	return Rows(ctx, db, func(rows *sql.Rows) (Record, error) { return ScanRecord(rows) }, query, args...)
}

// Texts yields the one column of a query.
func Texts(ctx context.Context, db Querier, query string, args ...any) iter.Seq2[string, error] {
	return Rows(ctx, db, func(rows *sql.Rows) (text string, err error) {
		err = rows.Scan(&text)
		return text, err
	}, query, args...)
}

// Rows yields what scan makes of each row of a query. An error ends the sequence.
func Rows[T any](ctx context.Context, db Querier, scan func(*sql.Rows) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		rows, err := db.QueryContext(ctx, query, args...)
		if err != nil {
			yield(none, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			if row, err := scan(rows); !yield(row, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, err)
		}
	}
}

// Select yields the events that the SQL after "FROM events" picks. An error
// ends the sequence.
func (s *Store) Select(ctx context.Context, clauses string, args ...any) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for record, err := range Query(ctx, s.DB(), "SELECT "+Columns+" FROM events "+clauses, args...) {
			if !yield(record, s.explain("read", err)) {
				return
			}
		}
	}
}

// Stream returns a stream's events after the given version.
func (s *Store) Stream(ctx context.Context, name string, after int64) ([]Record, error) {
	return Collect(s.Select(ctx, "WHERE stream = ? AND version > ? ORDER BY version", name, after))
}

// Version returns the number of events in a stream.
func (s *Store) Version(ctx context.Context, name string) (version int64, err error) {
	err = s.DB().QueryRowContext(ctx, "SELECT coalesce(max(version), 0) FROM events WHERE stream = ?", name).Scan(&version)
	return version, s.explain("read", err)
}

// Head returns the last event's sequence number, or 0 for an empty log.
func (s *Store) Head(ctx context.Context) (seq int64, err error) {
	err = s.DB().QueryRowContext(ctx, "SELECT coalesce(max(seq), 0) FROM events").Scan(&seq)
	return seq, s.explain("read", err)
}

// Collect gathers a sequence, or returns its first error.
func Collect[T any](rows iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}
