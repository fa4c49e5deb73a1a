package query

import (
	"context"
	"database/sql"
	"strings"

	"docket/domain/prflow"
	"docket/eventstore"
	"docket/projections/table"
)

// Flow says where to find a PR flow.
type Flow struct {
	// ID is that of its stream, and Session the one that holds it.
	ID, Session string
	// Top is the top folder of its working tree.
	Top string
}

// FlowsOf returns the flows that a session holds, ended ones too, oldest first.
func FlowsOf(ctx context.Context, store *eventstore.Store, session string) ([]Flow, error) {
	return flows(ctx, store, "session = ?", session)
}

// LiveFlows returns all that have not ended, oldest first.
func LiveFlows(ctx context.Context, store *eventstore.Store) ([]Flow, error) {
	return flows(ctx, store, "live = 1")
}

// EndedFlows returns the last few that have ended in a working tree, or with "" in any, oldest first.
func EndedFlows(ctx context.Context, store *eventstore.Store, top string) ([]Flow, error) {
	return flows(ctx, store, "stream IN (SELECT stream FROM pr_flows WHERE ? IN (repo, '') AND live = 0 ORDER BY seq DESC LIMIT 20)", top)
}

func flows(ctx context.Context, store *eventstore.Store, condition string, args ...any) ([]Flow, error) {
	tx, err := table.Snapshot(ctx, store, nil, table.Flows)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }()
	scan := func(rows *sql.Rows) (f Flow, err error) {
		err = rows.Scan(&f.ID, &f.Session, &f.Top)
		f.ID = strings.TrimPrefix(f.ID, prflow.Machine.Stream(""))
		return f, err
	}
	return eventstore.Collect(eventstore.Rows(ctx, tx, scan, "SELECT stream, session, repo FROM pr_flows WHERE "+condition+" ORDER BY seq", args...))
}
