package projections

import (
	"context"
	"database/sql"

	"docket/domain/herald"
	"docket/eventstore"
)

// Runs lists Herald's runs by working tree, so that a session can find the ones
// that another left behind.
var Runs = Projection{
	Name: "herald_runs",
	Create: `CREATE TABLE herald_runs (stream TEXT PRIMARY KEY, seq INTEGER, session TEXT, repo TEXT, open INTEGER) WITHOUT ROWID;
		CREATE INDEX herald_runs_by_repo ON herald_runs (repo, seq);
		CREATE INDEX herald_runs_open ON herald_runs (seq) WHERE open`,
	Drop:  "DROP TABLE IF EXISTS herald_runs",
	Apply: applyRuns,
}

func applyRuns(ctx context.Context, tx *sql.Tx, page []eventstore.Record) (err error) {
	for _, r := range page {
		switch r.Type {
		case herald.Started{}.Type():
			_, err = tx.ExecContext(ctx, "INSERT INTO herald_runs VALUES (?, ?, ?, ?, TRUE)", r.Stream, r.Seq, r.Session, r.Repo)
		case herald.Ended{}.Type():
			_, err = tx.ExecContext(ctx, "UPDATE herald_runs SET open = FALSE WHERE stream = ?", r.Stream)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
	tx, err := snapshot(ctx, store, nil, Runs)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }()
	scan := func(rows *sql.Rows) (eventstore.Record, error) { return eventstore.ScanRecord(rows) }
	return eventstore.Collect(eventstore.Rows(ctx, tx, scan,
		"SELECT "+eventstore.Columns+" FROM events WHERE seq IN (SELECT seq FROM herald_runs "+clauses+") ORDER BY seq", args...))
}
