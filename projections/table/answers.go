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

// Remember keeps an answer that was worked out from that edition of the log, unless
// something has been erased since.
func Remember(ctx context.Context, store *eventstore.Store, edition int64, question, key string, answer []byte) error {
	return store.Update(ctx, func(tx *sql.Tx) error {
		if now, err := eventstore.Edition(ctx, tx); err != nil || now != edition {
			return err
		}
		_, err := tx.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS answers (question TEXT PRIMARY KEY, key TEXT NOT NULL, answer BLOB NOT NULL) STRICT")
		if err == nil {
			_, err = tx.ExecContext(ctx, "REPLACE INTO answers VALUES (?, ?, ?)", question, key, answer)
		}
		return err
	})
}

// DiscardAnswers drops all that was remembered.
func DiscardAnswers(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, "DROP TABLE IF EXISTS answers")
	return err
}
