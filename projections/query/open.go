package query

import (
	"context"
	"database/sql"

	"docket/eventstore"
	"docket/projections"
	"docket/projections/table"
)

// OpenMatters returns the event that opened each matter.
func (l *Log) OpenMatters(ctx context.Context) ([]projections.Entry, error) {
	if l.team != nil {
		return table.OpenIn(l.Find(ctx, Filter{Types: table.MatterTypes}))
	}
	return l.listedIn(ctx, "pending", table.Pending, table.Requests, table.Search, table.Hours)
}

// listedIn catches the projections up, in one pass, and returns the events that a table of theirs lists.
func (l *Log) listedIn(ctx context.Context, name string, tables ...table.Projection) ([]projections.Entry, error) {
	tx, err := table.Snapshot(ctx, l.local, l.Progress, tables...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }()
	return eventstore.Collect(eventstore.Rows(ctx, tx, scanEntry,
		"SELECT "+eventstore.Columns+", '' FROM events WHERE seq IN (SELECT seq FROM "+name+") ORDER BY seq"))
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
	scan := func(rows *sql.Rows) (eventstore.Record, error) { return eventstore.ScanRecord(rows) }
	return eventstore.Collect(eventstore.Rows(ctx, tx, scan,
		"SELECT "+eventstore.Columns+" FROM events WHERE seq IN (SELECT seq FROM herald_runs "+clauses+") ORDER BY seq", args...))
}
