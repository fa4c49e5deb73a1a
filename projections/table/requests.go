package table

import (
	"bytes"
	"context"
	"database/sql"
	"iter"
	"maps"
	"math"
	"slices"

	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/projections"
)

// Requests holds the latest news of each request that Docket has opened or taken
// up, until it has merged or has long been closed. Most of them may be ones that
// nobody reads, so the column fresh says until when each is worth a mention.
var Requests = Projection{
	Name: "requests",
	Create: `CREATE TABLE requests (request TEXT PRIMARY KEY, seq INTEGER NOT NULL, fresh INTEGER NOT NULL) STRICT, WITHOUT ROWID;
		CREATE INDEX requests_by_freshness ON requests (fresh)`,
	Drop:  "DROP TABLE IF EXISTS requests",
	Apply: applyRequests,
}

func applyRequests(ctx context.Context, tx *sql.Tx, page []eventstore.Record) error {
	for _, r := range page {
		e := projections.Entry{Record: r}
		statement := changeOfRequest(e)
		if statement == "" {
			continue
		}
		e = e.Decoded()
		if request := e.Request(); request != nil {
			if _, err := tx.ExecContext(ctx, statement, request.Ref.Key(), r.Seq, freshUntil(e)); err != nil {
				return err
			}
		}
	}
	return nil
}

// freshUntil is in seconds. What a read has found open stays so until another read.
func freshUntil(news projections.Entry) int64 {
	if read, ok := news.Event().(prflow.Read); ok && read.Request.State == change.Open {
		return math.MaxInt64
	}
	return news.Time.Unix()
}

// RequestTypes are those of the events that change Requests.
var RequestTypes = []string{step.Finished{}.Type(), watch.Merged{}.Type(), watch.Abandoned{}.Type(), prflow.Read{}.Type()}

// RequestsIn returns what Requests would hold of one origin's events.
func RequestsIn(entries iter.Seq2[projections.Entry, error]) ([]projections.Entry, error) {
	open := map[string]projections.Entry{}
	for e, err := range entries {
		if err != nil {
			return nil, err
		} else if statement := changeOfRequest(e); statement != "" && e.Request() != nil {
			key := e.Request().Ref.Key()
			_, known := open[key]
			delete(open, key)
			if statement == add || statement == update && known {
				open[key] = e
			}
		}
	}
	return slices.SortedFunc(maps.Values(open), projections.Chronologically), nil
}

// The changes, which take a request's key, its news and until when that is fresh.
const (
	add    = "REPLACE INTO requests VALUES (?1, ?2, ?3)"
	update = "UPDATE requests SET seq = ?2, fresh = ?3 WHERE request = ?1"
	remove = "DELETE FROM requests WHERE request = ?1"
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
