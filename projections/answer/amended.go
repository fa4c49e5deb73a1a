package answer

import (
	"cmp"
	"context"
	"slices"
	"time"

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

// PrunedBefore returns the time before which events may have been pruned, or the zero time.
func PrunedBefore(ctx context.Context, l *query.Log) (before time.Time, _ error) {
	amendments, err := l.From("").Decoded(ctx, query.Filter{Streams: []string{forget.Stream}})
	for _, entry := range amendments {
		pruned, ok := entry.Event().(forget.Pruned)
		if !ok {
			continue
		}
		first, err := l.List(ctx, query.Filter{Origin: cmp.Or(pruned.Origin, entry.Origin), First: 1})
		if err != nil {
			return before, err
		}
		// A team store keeps what a machine prunes, and a live workflow stops a pruning short.
		if len(first) > 0 && first[0].Seq <= pruned.Through.Seq {
			continue
		} else if len(first) > 0 && first[0].Time.Before(pruned.Before) {
			pruned.Before = first[0].Time
		}
		if pruned.Before.After(before) {
			before = pruned.Before
		}
	}
	return before, err
}
