package query

import (
	"context"
	"fmt"
	"strings"

	"docket/domain/watch"
	"docket/eventstore"
)

// Watchers returns the ids of the watch streams that have grown since the
// event after, and the position to ask from next time. It needs no table: the
// first call reads one range of the log's index, and later ones only new events.
func Watchers(ctx context.Context, store *eventstore.Store, after int64) (ids []string, head int64, err error) {
	if head, err = store.Head(ctx); err != nil || head == after {
		return nil, after, err
	}
	// A plus sign keeps SQLite from searching by that column.
	where := "seq > ?2 AND +stream >= ?1 AND +stream < ?1 || x'ff'"
	if after == 0 {
		where = "+seq > ?2 AND stream >= ?1 AND stream < ?1 || x'ff'"
	}
	prefix := watch.Machine.Stream("")
	for stream, err := range eventstore.Texts(ctx, store.DB(), "SELECT DISTINCT stream FROM events WHERE "+where, prefix, after) {
		if err != nil {
			return nil, after, fmt.Errorf("list watches: %w", err)
		}
		ids = append(ids, strings.TrimPrefix(stream, prefix))
	}
	return ids, head, nil
}
