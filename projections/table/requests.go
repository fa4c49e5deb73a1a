package table

import (
	"bytes"
	"context"
	"database/sql"
	"iter"
	"maps"
	"slices"

	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/projections"
)

// Requests holds the latest news of each request that Docket has opened or taken
// up, until it has merged or has long been closed.
var Requests = Projection{
	Name:   "open_requests",
	Create: "CREATE TABLE open_requests (request TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT, WITHOUT ROWID",
	Drop:   "DROP TABLE IF EXISTS open_requests",
	Apply:  applyRequests,
}

func applyRequests(ctx context.Context, tx *sql.Tx, page []eventstore.Record) error {
	for _, r := range page {
		e := projections.Entry{Record: r}
		if statement := changeOfRequest(e); statement != "" && e.Request() != nil {
			if _, err := tx.ExecContext(ctx, statement, e.Request().Ref.Key(), r.Seq); err != nil {
				return err
			}
		}
	}
	return nil
}

// RequestTypes are those of the events that change Requests.
var RequestTypes = []string{step.Finished{}.Type(), watch.Merged{}.Type(), watch.Abandoned{}.Type(), prflow.Read{}.Type()}

// RequestsIn returns what Requests would hold of one origin's events.
func RequestsIn(entries iter.Seq2[projections.Entry, error]) ([]projections.Entry, error) {
	open := map[string]projections.Entry{}
	for e, err := range entries {
		if err != nil {
			return nil, err
		} else if change := changeOfRequest(e); change != "" && e.Request() != nil {
			key := e.Request().Ref.Key()
			_, known := open[key]
			delete(open, key)
			if change == add || change == update && known {
				open[key] = e
			}
		}
	}
	return slices.SortedFunc(maps.Values(open), projections.Chronologically), nil
}

// The changes.
const (
	add    = "REPLACE INTO open_requests VALUES (?1, ?2)"
	update = "UPDATE open_requests SET seq = ?2 WHERE request = ?1"
	remove = "DELETE FROM open_requests WHERE request = ?1 AND seq < ?2"
)

func changeOfRequest(e projections.Entry) string {
	switch e.Type {
	case step.Finished{}.Type():
		if bytes.Contains(e.Data, []byte(`"request":`)) { // Most results are spared the decoding.
			return add
		}
	case watch.Merged{}.Type():
		return remove
	case watch.Abandoned{}.Type():
		return update
	case prflow.Read{}.Type():
		if read, _ := e.Event().(prflow.Read); read.Last {
			return remove
		}
		return update
	}
	return ""
}
