package table

import (
	"context"
	"database/sql"

	"docket/domain/prflow"
	"docket/eventstore"
)

// Flows lists the PR flows by the session that holds each and by working tree.
var Flows = Projection{
	Name: "pr_flows",
	Create: `CREATE TABLE pr_flows (stream TEXT PRIMARY KEY, seq INTEGER, session TEXT, repo TEXT, live INTEGER) WITHOUT ROWID;
		CREATE INDEX pr_flows_by_session ON pr_flows (session);
		CREATE INDEX pr_flows_live ON pr_flows (live, seq)`,
	Drop:  "DROP TABLE IF EXISTS pr_flows",
	Apply: applyFlows,
}

func applyFlows(ctx context.Context, tx *sql.Tx, page []eventstore.Record) (err error) {
	for _, r := range page {
		switch r.Type {
		case prflow.Granted{}.Type():
			_, err = tx.ExecContext(ctx, "REPLACE INTO pr_flows VALUES (?, ?, ?, ?, TRUE)", r.Stream, r.Seq, r.Session, r.Repo)
		case prflow.TakenOver{}.Type():
			_, err = tx.ExecContext(ctx, "UPDATE pr_flows SET session = ? WHERE stream = ?", r.Session, r.Stream)
		case prflow.Ended{}.Type():
			_, err = tx.ExecContext(ctx, "UPDATE pr_flows SET live = FALSE WHERE stream = ?", r.Stream)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
