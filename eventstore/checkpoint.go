package eventstore

import (
	"context"
	"database/sql"
)

// Querier is a database or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Checkpoint returns the last event that the named reader has handled, or 0.
func Checkpoint(ctx context.Context, db Querier, name string) (seq int64, err error) {
	err = db.QueryRowContext(ctx, "SELECT coalesce(max(seq), 0) FROM checkpoints WHERE name = ?", name).Scan(&seq)
	return seq, err
}

// Furthest returns the last event that any reader has handled. The checkpoint
// "forward" only keeps the first release from forwarding.
func Furthest(ctx context.Context, db Querier) (seq int64, err error) {
	err = db.QueryRowContext(ctx, "SELECT coalesce(max(seq), 0) FROM checkpoints WHERE name != 'forward'").Scan(&seq)
	return seq, err
}

// Advance moves a checkpoint forward, never back: processes share checkpoints.
func Advance(ctx context.Context, tx *sql.Tx, name string, seq int64) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO checkpoints (name, seq, format) VALUES (?, ?, 2)
		ON CONFLICT (name) DO UPDATE SET seq = excluded.seq WHERE seq < excluded.seq`, name, seq)
	return err
}

// Seek makes the named reader go on after seq, wherever it had got to.
func Seek(ctx context.Context, tx *sql.Tx, name string, seq int64) error {
	_, err := tx.ExecContext(ctx, "REPLACE INTO checkpoints (name, seq, format) VALUES (?, ?, 2)", name, seq)
	return err
}
