package table

import (
	"context"
	"database/sql"

	"docket/eventstore"
)

// The table answers holds the latest result of each costly question. Such a result
// can quote events, so it is dropped with the search index that it was found by.

// Recall returns what was remembered for a question under that key, or nil.
func Recall(ctx context.Context, store *eventstore.Store, question, key string) (answer []byte) {
	// There may be no such table.
	_ = store.DB().QueryRowContext(ctx, "SELECT answer FROM answers WHERE question = ? AND key = ?", question, key).Scan(&answer)
	return answer
}

// Remember keeps an answer that was worked out from the log up to head, unless the log
// has grown since, as it does when something is erased.
func Remember(ctx context.Context, store *eventstore.Store, head int64, question, key string, answer []byte) error {
	return store.Update(ctx, func(tx *sql.Tx) error {
		var now int64
		if err := tx.QueryRowContext(ctx, "SELECT coalesce(max(seq), 0) FROM events").Scan(&now); err != nil || now != head {
			return err
		}
		_, err := tx.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS answers (question TEXT PRIMARY KEY, key TEXT NOT NULL, answer BLOB NOT NULL) STRICT")
		if err == nil {
			_, err = tx.ExecContext(ctx, "REPLACE INTO answers VALUES (?, ?, ?)", question, key, answer)
		}
		return err
	})
}
