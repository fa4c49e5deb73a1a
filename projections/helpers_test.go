package projections_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"docket/domain"
	"docket/domain/change"
	"docket/eventstore"
	"docket/projections"
	"docket/projections/answer"
	"docket/projections/logtest"
	"docket/projections/query"
)

var noon = time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T { return logtest.Must(value, err) }

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("-want +got:\n%s", diff)
	}
}

func contains(tb testing.TB, got any, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			tb.Errorf("%q is missing from:\n%v", part, got)
		}
	}
}

func moment(now time.Time, alive bool) answer.Moment {
	return answer.Moment{Now: now, Since: now.Add(-answer.InboxSpan), Alive: func(string) bool { return alive },
		Attended: func(string, change.Repo) bool { return alive },
		Advice:   domain.Advice{"unfinished": "/herald resume"}}
}

func logOf(tb testing.TB, records ...eventstore.Record) (*query.Log, *eventstore.Store) {
	store := logtest.Open(tb)
	logtest.Add(store, records...)
	return query.Local(store), store
}

// through returns a recording up to its nth event of a type.
func through(name, eventType string, nth int) []eventstore.Record {
	records := logtest.Recording(name)
	for i, r := range records {
		if r.Type == eventType {
			nth--
			if nth == 0 {
				return records[:i+1]
			}
		}
	}
	panic(name + " has too few of " + eventType)
}

// all returns the events of type E.
func all[E domain.Event](records []eventstore.Record) (found []E) {
	for _, r := range records {
		if event, ok := (projections.Entry{Record: r}).Event().(E); ok {
			found = append(found, event)
		}
	}
	return found
}

// write appends events to a stream of the session that wrote like.
func write(tb testing.TB, store *eventstore.Store, stream string, like eventstore.Record, events ...domain.Event) {
	after := len(must(store.Stream(tb.Context(), stream, 0)))
	must(store.Append(tb.Context(), eventstore.Batch{Stream: stream, After: int64(after), Scope: like.Scope, Time: like.Time, Events: events}))
}

func types(entries []projections.Entry) (names []string) {
	for _, entry := range entries {
		names = append(names, entry.Type)
	}
	return names
}
