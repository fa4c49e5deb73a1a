package query

import (
	"context"
	"encoding/json"
	"time"

	"docket/eventstore"
	"docket/projections"
	"docket/projections/table"
)

// OpenMatters returns the event that opened each matter.
func (l *Log) OpenMatters(ctx context.Context) ([]projections.Entry, error) {
	if l.team != nil {
		return table.OpenIn(l.Find(ctx, Filter{Types: table.MatterTypes}))
	}
	return l.listedIn(ctx, []table.Projection{table.Pending, table.Requests, table.Search, table.Hours}, "pending")
}

// OpenRequests returns the latest event about each request that Docket has made, and that is open or may be reopened.
func (l *Log) OpenRequests(ctx context.Context) ([]projections.Entry, error) {
	return l.requests(ctx, "TRUE")
}

// FreshRequests returns at least those of OpenRequests that were last read as open,
// that have news from a time on, or that have one of the keys.
func (l *Log) FreshRequests(ctx context.Context, since time.Time, keys []string) ([]projections.Entry, error) {
	list, _ := json.Marshal(keys) // strings always encode
	return l.requests(ctx, "fresh >= ? OR request IN (SELECT value FROM json_each(?))", since.Unix(), string(list))
}

func (l *Log) requests(ctx context.Context, condition string, args ...any) ([]projections.Entry, error) {
	if l.team != nil {
		return table.RequestsIn(l.Find(ctx, Filter{Types: table.RequestTypes}))
	}
	return l.listedIn(ctx, []table.Projection{table.Requests}, "requests WHERE "+condition, args...)
}

// listedIn catches the projections up, in one pass, and returns the events that some rows of theirs list.
func (l *Log) listedIn(ctx context.Context, tables []table.Projection, rows string, args ...any) ([]projections.Entry, error) {
	tx, err := table.Snapshot(ctx, l.local, l.Progress, tables...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }()
	return eventstore.Collect(eventstore.Rows(ctx, tx, scanEntry,
		"SELECT "+eventstore.Columns+", '' FROM events WHERE seq IN (SELECT seq FROM "+rows+") ORDER BY seq", args...))
}

// OpenRuns returns the first event of each run that has not ended, oldest first.
func OpenRuns(ctx context.Context, store *eventstore.Store) ([]eventstore.Record, error) {
	return runs(ctx, store, "WHERE open")
}

// LastRun returns the first event of the latest run that ended in a working
// tree, or nothing.
func LastRun(ctx context.Context, store *eventstore.Store, repo string) ([]eventstore.Record, error) {
	return runs(ctx, store, "WHERE repo = ? AND NOT open ORDER BY seq DESC LIMIT 1", repo)
}

func runs(ctx context.Context, store *eventstore.Store, clauses string, args ...any) ([]eventstore.Record, error) {
	tx, err := table.Snapshot(ctx, store, nil, table.Runs)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }()
	return eventstore.Collect(eventstore.Query(ctx, tx,
		"SELECT "+eventstore.Columns+" FROM events WHERE seq IN (SELECT seq FROM herald_runs "+clauses+") ORDER BY seq", args...))
}
