package projections_test

import (
	"encoding/json"
	"sync"
	"testing"

	"docket/domain"
	"docket/domain/herald"
	"docket/eventstore"
	"docket/projections"
	"docket/projections/answer"
	"docket/projections/logtest"
	"docket/projections/query"
	"docket/projections/table"
	"docket/projections/verify"
)

func indexed(t *testing.T, count int) (*query.Log, *eventstore.Store, []eventstore.Record) {
	log, store := logOf(t)
	flow := logtest.Generate(store, count, noon)
	equal(t, must(table.Rebuild(t.Context(), store, nil)), int64(count))
	return log, store, flow
}

func TestVerifyNamesTheFirstBadEvent(t *testing.T) {
	for name, c := range map[string]struct {
		sql, problem string
		seq          int64
	}{
		"edited data":    {"UPDATE events SET data = data || ' ' WHERE seq IN (40, 90)", "event 40 does not match its hash", 40},
		"edited session": {"UPDATE events SET session = 'other' WHERE seq = 7", "event 7 does not match", 7},
		"edited time":    {"UPDATE events SET time = 'later' WHERE seq = 7", "event 7 was edited", 7},
		"removed":        {"DELETE FROM events WHERE seq = 12", "event 12 is missing", 12},
		"removed first":  {"DELETE FROM events WHERE seq = 1", "event 1 is missing", 1},
		"removed tail":   {"DELETE FROM events WHERE seq > 195", "event 196 is missing", 196},
		"reordered": {`UPDATE events SET seq = -1 WHERE seq = 20; UPDATE events SET seq = 20 WHERE seq = 21;
			UPDATE events SET seq = 21 WHERE seq = -1`, "event 20 does not match its hash: it was edited or moved", 20},
		"edited projection":  {"UPDATE herald_runs SET open = NOT open", "herald_runs differs from a fresh replay", 0},
		"hidden from inbox":  {"DELETE FROM pending", "pending differs", 0},
		"planted in search":  {"INSERT INTO search (rowid, terms) VALUES (3, 'planted')", "search differs", 0},
		"dropped projection": {"DROP TABLE hours", "hours cannot be read", 0},
	} {
		t.Run(name, func(t *testing.T) {
			_, store, _ := indexed(t, 200)
			equal(t, must(verify.Local(t.Context(), store, verify.Trust{}, nil)).Problems, nil)
			logtest.Tamper(store, c.sql)
			verdict := must(verify.Local(t.Context(), store, verify.Trust{}, nil))
			equal(t, verdict.FirstBad, c.seq)
			contains(t, verdict.Problems, c.problem)
		})
	}
}

func TestVerifyFindsADamagedIndex(t *testing.T) {
	_, store, _ := indexed(t, 200)
	logtest.Tamper(store, `PRAGMA writable_schema = ON;
		UPDATE sqlite_schema SET sql = 'CREATE INDEX herald_runs_by_repo ON herald_runs (session, seq)' WHERE name = 'herald_runs_by_repo'`)
	reopened := must(eventstore.Open(t.Context(), store.Path()))
	defer reopened.Close()
	contains(t, must(verify.Local(t.Context(), reopened, verify.Trust{}, nil)).Problems, "the database file is damaged")
}

func answers(t *testing.T, log *query.Log, store *eventstore.Store, flow []eventstore.Record) string {
	ctx, request := t.Context(), projections.Entry{}.Request()
	for _, r := range flow {
		if named := (projections.Entry{Record: r}).Request(); named != nil {
			request = named
		}
	}
	return string(must(json.Marshal([]any{
		must(answer.InboxAt(ctx, log, moment(noon, false))), must(answer.WhyCommit(ctx, log, request.MergeCommit, nil)), must(answer.Show(ctx, log, flow[0].Session, 0)),
		must(eventstore.Collect(log.Find(ctx, query.Filter{Text: "reset hard", Since: noon.AddDate(0, 0, -1)}))),
		must(query.LastRun(ctx, store, flow[0].Repo)),
	})))
}

func TestDroppingEveryProjectionAndRebuildingGivesIdenticalAnswers(t *testing.T) {
	log, store, flow := indexed(t, 5000)
	before := answers(t, log, store, flow)
	logtest.Tamper(store, "DROP TABLE search_postings; DROP TABLE search; DROP TABLE hours; DROP TABLE pending; DROP TABLE herald_runs; DROP TABLE pr_flows; DROP TABLE requests; DROP TABLE places")
	var left string
	check(t, store.DB().QueryRow("SELECT group_concat(name, ' ' ORDER BY name) FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'").Scan(&left))
	equal(t, left, "checkpoints events goose_db_version")

	must(table.Rebuild(t.Context(), store, nil))
	equal(t, answers(t, log, store, flow), before)
	equal(t, must(verify.Local(t.Context(), store, verify.Trust{}, nil)).Problems, nil)
}

func TestRebuildingAndVerifyingAreSafeBesideReadersAndWriters(t *testing.T) {
	log, store, flow := indexed(t, 4500)
	other := must(eventstore.Open(t.Context(), store.Path()))
	defer other.Close()
	before := answers(t, log, store, flow)
	var work sync.WaitGroup
	work.Go(func() {
		for range 2 {
			must(table.Rebuild(t.Context(), other, nil))
		}
	})
	work.Go(func() {
		for range 30 {
			write(t, other, "selection/x", eventstore.Record{Time: noon}, domain.Event(herald.Overridden{}))
		}
	})
	for range 4 {
		equal(t, answers(t, log, store, flow), before)
		equal(t, must(verify.Local(t.Context(), store, verify.Trust{}, nil)).Problems, nil)
	}
	work.Wait()
	equal(t, must(verify.Local(t.Context(), store, verify.Trust{}, nil)).Events, 4530)
}
