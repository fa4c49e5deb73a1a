package team

import (
	"context"
	"database/sql"
	"errors"

	"docket/domain/forget"
	"docket/eventstore"
)

// FirstFrom returns the number and hash of an origin's first event from seq on,
// or the zero position.
func (s *Store) FirstFrom(ctx context.Context, origin string, seq int64) (at forget.Position, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT seq, hash FROM docket_events WHERE origin = $1 AND seq >= $2 ORDER BY seq LIMIT 1", origin, seq).Scan(&at.Seq, &at.Hash)
	if errors.Is(err, sql.ErrNoRows) {
		return at, nil
	}
	return at, explain(err)
}

// Held returns the hashes of the events, from first to last, whose content one
// of the origins has forwarded.
func (a Appender) Held(ctx context.Context, origins []string, first, last int64) (map[string]bool, error) {
	held := map[string]bool{}
	if len(origins) == 0 {
		return held, nil
	}
	hashes, err := texts(ctx, a.tx, "SELECT hash FROM docket_events WHERE origin = ANY ($1) AND seq BETWEEN $2 AND $3 AND type != $4", origins, first, last, eventstore.Withheld)
	for _, hash := range hashes {
		held[hash] = true
	}
	return held, explain(err)
}

// Pruned returns the owner's prunings.
func (s *Store) Pruned(ctx context.Context) (prunings []forget.Pruned, _ error) {
	amendments, err := eventstore.Amendments(eventstore.Query(ctx, s.db,
		"SELECT "+eventstore.Columns+" FROM docket_events WHERE origin = $1 AND type = $2", Owner, forget.Pruned{}.Type()))
	for _, event := range amendments {
		if pruned, ok := event.(forget.Pruned); ok {
			prunings = append(prunings, pruned)
		}
	}
	return prunings, explain(err)
}
