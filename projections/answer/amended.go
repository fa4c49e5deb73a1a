package answer

import (
	"context"
	"slices"

	"docket/domain/forget"
	"docket/projections"
	"docket/projections/query"
)

// Amendment returns the latest event that erased a text from the one with that number, or pruned it, if any.
func Amendment(ctx context.Context, l *query.Log, seq int64) (latest *projections.Entry, _ error) {
	amendments, err := l.Decoded(ctx, query.Filter{Streams: []string{forget.Stream}})
	for _, entry := range slices.Backward(amendments) {
		erased, _ := entry.Event().(forget.Erased)
		pruned, _ := entry.Event().(forget.Pruned)
		if seq <= pruned.Through.Seq || slices.ContainsFunc(erased.Events, func(c forget.Changed) bool { return c.Seq == seq }) {
			return &entry, err
		}
	}
	return nil, err
}
