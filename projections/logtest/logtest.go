// Package logtest fills real logs for tests: from recordings, and by the million.
package logtest

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"docket/eventstore"
	"docket/projections"
)

// Must returns the value, and panics if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Open returns an empty log that closes with the test.
func Open(tb testing.TB) *eventstore.Store {
	store := Must(eventstore.Open(tb.Context(), filepath.Join(tb.TempDir(), "docket.db")))
	tb.Cleanup(func() { _ = store.Close() })
	return store
}

// Recording returns the events of testdata/logs/NAME.jsonl.
func Recording(name string) (records []eventstore.Record) {
	file := Must(os.Open(filepath.Join(Root(), "testdata", "logs", name+".jsonl")))
	defer file.Close()
	for _, entry := range Must(eventstore.Collect(projections.ReadExport(file))) {
		records = append(records, entry.Record)
	}
	return records
}

// Add puts records at the end of a log in one transaction, with new sequence
// numbers and hashes.
func Add(store *eventstore.Store, records ...eventstore.Record) {
	ctx := context.Background()
	Must(0, store.Update(ctx, func(tx *sql.Tx) error {
		var last eventstore.Record
		_ = tx.QueryRow("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1").Scan(&last.Seq, &last.Hash) // an empty log has none
		insert := Must(tx.Prepare("INSERT INTO events (" + eventstore.Columns + ") VALUES (" + eventstore.Placeholders + ")"))
		defer insert.Close()
		for _, r := range records {
			r.Seq = last.Seq + 1
			r.Hash = r.Digest(last.Hash)
			Must(insert.Exec(r.Values()...))
			last = r
		}
		return nil
	}))
}

// Tamper runs SQL on a log whose events have lost their protection.
func Tamper(store *eventstore.Store, statements string) {
	Must(store.DB().Exec("DROP TRIGGER IF EXISTS events_no_update; DROP TRIGGER IF EXISTS events_no_delete;" + statements))
}
