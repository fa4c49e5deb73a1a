package table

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
