package team

import (
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/forget"
	"docket/eventstore"
)

// Owner is the origin under which the store's owner records erasures and prunings.
const Owner = "(owner)"

// Origin is what the store knows of one machine.
type Origin struct {
	Name string `json:"origin"`
	// Seq and Hash are those of its last event, and Head is the same, signed with Key.
	// Only the first release has forwarded for an origin without a Key and a Role.
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
	Head string `json:"head"`
	Key  string `json:"key"`
	Role string `json:"role"`
	// Problem is what Flag was last told, unless the origin has appended since.
	Problem   string    `json:"problem"`
	Retired   time.Time `json:"retired"`
	RetiredBy string    `json:"retired_by"`
}

// Origins returns them by name.
func (s *Store) Origins(ctx context.Context) (map[string]Origin, error) {
	return readOrigins(ctx, s.db)
}

// readOrigins goes through JSON, because a store of format 1 lacks some columns.
func readOrigins(ctx context.Context, db eventstore.Querier) (map[string]Origin, error) {
	rows, err := texts(ctx, db, "SELECT to_json(o)::text FROM docket_origins o")
	origins := map[string]Origin{}
	for _, row := range rows {
		var origin Origin
		if err := json.Unmarshal([]byte(row), &origin); err != nil {
			return nil, err
		}
		origins[origin.Name] = origin
	}
	return origins, explain(err)
}

func texts(ctx context.Context, db eventstore.Querier, query string, args ...any) ([]string, error) {
	return eventstore.Collect(eventstore.Texts(ctx, db, query, args...))
}

// Log is one origin's log.
type Log struct {
	eventstore.History
	Machine Origin
}

// Read calls use with the logs as they are at one moment: that of one origin, or
// of all for "". The owner's comes first in either case, if there is one.
func (s *Store) Read(ctx context.Context, only string, use func([]Log) error) error {
	return s.transact(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}, func(tx *sql.Tx) error {
		logs, err := s.logs(ctx, tx, only)
		if err != nil {
			return err
		}
		return use(logs)
	})
}

func (s *Store) logs(ctx context.Context, tx *sql.Tx, only string) (logs []Log, _ error) {
	origins, err := readOrigins(ctx, tx)
	if err != nil {
		return nil, err
	}
	// Events whose origin's row is gone are still read, so that they are checked.
	forwarded, err := texts(ctx, tx, `WITH RECURSIVE found (origin) AS (SELECT min(origin) FROM docket_events
		UNION ALL SELECT (SELECT min(origin) FROM docket_events WHERE origin > found.origin) FROM found WHERE origin IS NOT NULL)
		SELECT origin FROM found WHERE origin IS NOT NULL`)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(forwarded, maps.Keys(origins))))) {
		if only != "" && name != only && name != Owner {
			continue
		}
		log := Log{Machine: origins[name]}
		if log.History, err = s.history(ctx, tx, name, log.Machine.Seq); err != nil {
			return nil, err
		}
		if name == Owner {
			logs = slices.Insert(logs, 0, log)
		} else {
			logs = append(logs, log)
		}
	}
	return logs, nil
}

func (s *Store) history(ctx context.Context, tx *sql.Tx, origin string, head int64) (h eventstore.History, err error) {
	events := "SELECT " + eventstore.Columns + " FROM " + s.Events() + " WHERE origin = $1 "
	var first int64
	err = tx.QueryRowContext(ctx, "SELECT coalesce(min(seq), $2 + 1::BIGINT), coalesce(max(seq), 0) FROM docket_events WHERE origin = $1", origin, head).Scan(&first, &h.Last)
	if err != nil {
		return h, err
	}
	for _, author := range []string{origin, Owner} {
		recorded, err := eventstore.Amendments(eventstore.Query(ctx, tx, events+"AND stream = $2 ORDER BY seq", author, forget.Stream))
		if err != nil {
			return h, err
		}
		h.Amendments = append(h.Amendments, slices.DeleteFunc(recorded, func(event domain.Event) bool {
			return author == Owner && forget.OriginOf(event) != origin
		})...)
	}
	h.Origin, h.Base = origin, eventstore.BaseOf(h.Amendments, first)
	h.Records = eventstore.Query(ctx, tx, events+"ORDER BY seq", origin)
	return h, nil
}
