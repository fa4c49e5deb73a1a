// Package query finds events in the local log or in a team's.
package query

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/eventstore"
	"docket/eventstore/team"
	"docket/projections"
	"docket/projections/table"
)

// Log is the local log or a team's.
type Log struct {
	// Progress hears of long jobs, such as indexing events that are new to it.
	Progress table.Progress

	local *eventstore.Store
	team  *team.Store
	// only is the one origin that it reads, if it is not "".
	only string
	dialect
}

// dialect is all that differs between the two databases' queries.
type dialect struct {
	events, origin string
	// indexed is events with their terms, match a condition on those, and
	// indexedSeq the sequence number as that index orders it.
	indexed, match, indexedSeq string
	and, or, prefix            string
	// before is the columns that order events ahead of their sequence number.
	before []string
}

// Local reads this machine's log.
func Local(store *eventstore.Store) *Log {
	return &Log{local: store, dialect: dialect{
		events: "events", origin: "''",
		indexed: "search CROSS JOIN events ON seq = search.rowid", match: "search MATCH %s", indexedSeq: "search.rowid",
		and: " AND ", or: " OR ", prefix: "*",
	}}
}

// Team reads the logs that have been forwarded to store.
func Team(store *team.Store) *Log {
	return &Log{team: store, dialect: dialect{
		events: store.Events(), origin: "origin",
		indexed: store.Events(), match: "array_to_tsvector(terms) @@ %s::text::tsquery", indexedSeq: "seq",
		and: " & ", or: " | ", prefix: ":*", before: []string{"time", "origin"},
	}}
}

// From returns the part of a team's log that one machine has forwarded, or for "" all of it.
func (l *Log) From(origin string) *Log {
	part := *l
	part.only = origin
	return &part
}

func (l *Log) within(f Filter) Filter {
	f.Origin = cmp.Or(f.Origin, l.only)
	return f
}

// Heads returns each origin's last sequence number. The local log's origin is "".
func (l *Log) Heads(ctx context.Context) (map[string]int64, error) {
	if l.local != nil {
		head, err := l.local.Head(ctx)
		return map[string]int64{"": head}, err
	}
	chains, err := l.team.Origins(ctx)
	heads := map[string]int64{}
	for origin, chain := range chains {
		heads[origin] = chain.Seq
	}
	return heads, err
}

// Team returns the team store that it reads, or nil for the local log.
func (l *Log) Team() *team.Store { return l.team }

// Origins returns the given origin, if the log has it, or all of them for "".
func (l *Log) Origins(ctx context.Context, only string) ([]string, error) {
	heads, err := l.Heads(ctx)
	origins := slices.Sorted(maps.Keys(heads))
	if err != nil || only == "" {
		return origins, err
	} else if !slices.Contains(origins, only) {
		return nil, domain.Refuse("unknown-origin", "Nothing was forwarded as %q. The origins are: %s.", only, strings.Join(origins, ", "))
	}
	return []string{only}, nil
}

// Find yields the events that the filter picks, oldest first.
func (l *Log) Find(ctx context.Context, f Filter) iter.Seq2[projections.Entry, error] {
	return func(yield func(projections.Entry, error) bool) {
		if err := l.find(ctx, f, yield); err != nil {
			yield(projections.Entry{}, err)
		}
	}
}

// List returns what Find would yield.
func (l *Log) List(ctx context.Context, f Filter) ([]projections.Entry, error) {
	return eventstore.Collect(l.Find(ctx, f))
}

func (l *Log) find(ctx context.Context, f Filter, yield func(projections.Entry, error) bool) error {
	f = l.within(f)
	terms, err := f.terms()
	if err != nil {
		return err
	}
	if f.Request != nil {
		return l.findForRequest(ctx, f, yield)
	}
	db, done, err := l.begin(ctx, len(terms) > 0 || !f.Since.IsZero())
	if err != nil {
		return err
	}
	defer done()
	text, args := l.query(f, terms)
	for entry, err := range eventstore.Rows(ctx, db, scanEntry, text, args...) {
		if err != nil {
			return fmt.Errorf("read the log: %w; `docket verify` says whether it is damaged", err)
		} else if !yield(entry, nil) {
			break
		}
	}
	return nil
}

// begin returns the database, with its indexes up to date if they are needed.
func (l *Log) begin(ctx context.Context, indexes bool) (db eventstore.Querier, done func(), err error) {
	if l.team != nil {
		return l.team.DB(), func() {}, nil
	} else if !indexes {
		return l.local.DB(), func() {}, nil
	}
	tx, err := table.Snapshot(ctx, l.local, l.Progress, table.Search, table.Hours)
	return tx, func() { _ = tx.Rollback() }, err
}

func scanEntry(rows *sql.Rows) (entry projections.Entry, err error) {
	var origin string
	entry.Record, err = eventstore.ScanRecord(rows, &origin)
	entry.Origin = origin
	return entry, err
}

// followInterval is how often Follow looks for new events.
const followInterval = 250 * time.Millisecond

// Follow yields what Find would, and then new events until ctx ends.
func (l *Log) Follow(ctx context.Context, f Filter) iter.Seq2[projections.Entry, error] {
	return l.FollowFrom(ctx, f, nil)
}

// FollowFrom is Follow for the events after some Heads.
func (l *Log) FollowFrom(ctx context.Context, f Filter, after map[string]int64) iter.Seq2[projections.Entry, error] {
	return func(yield func(projections.Entry, error) bool) {
		for seen := after; ctx.Err() == nil; f.Limit = 0 {
			heads, err := l.Heads(ctx)
			if err != nil {
				yield(projections.Entry{}, err)
				return
			}
			for _, origin := range slices.Sorted(maps.Keys(heads)) {
				if heads[origin] == seen[origin] || f.Origin != "" && f.Origin != origin {
					continue
				}
				next := f
				next.Origin, next.After, next.Before = origin, seen[origin], heads[origin]+1
				for entry, err := range l.Find(ctx, next) {
					if !yield(entry, err) || err != nil {
						return
					}
				}
			}
			seen = heads
			select {
			case <-ctx.Done():
			case <-time.After(followInterval):
			}
		}
	}
}
