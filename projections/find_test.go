package projections_test

import (
	"context"
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/eventstore"
	"docket/eventstore/team/teamtest"
	"docket/projections"
	"docket/projections/logtest"
	"docket/projections/query"
)

// bothLogs runs a test on a local log and on its copy in a team store.
func bothLogs(t *testing.T, store *eventstore.Store, test func(*testing.T, *query.Log)) {
	t.Run("sqlite", func(t *testing.T) { test(t, query.Local(store)) })
	t.Run("postgres", func(t *testing.T) {
		team := teamtest.Start(t).Store()
		logtest.Forward(t, store, team, "desk")
		test(t, query.Team(team))
	})
}

func seqs(log *query.Log, f query.Filter) (found []int64) {
	for entry, err := range log.Find(context.Background(), f) {
		found = append(found, must(entry, err).Seq)
	}
	return found
}

func TestFiltersAgreeWithReadingEverything(t *testing.T) {
	_, store := logOf(t)
	logtest.Generate(store, 600, noon)
	logtest.Add(store, logtest.Recording("herald-crash")...) // from an earlier day, as if the clock were set back
	records := must(store.Page(t.Context(), 0, -1))
	bothLogs(t, store, func(t *testing.T, log *query.Log) {
		origin := must(log.Origins(t.Context(), ""))[0]
		rapid.Check(t, func(t *rapid.T) {
			like, using := rapid.SampledFrom(records).Draw(t, "like"), func(name string) bool { return rapid.Bool().Draw(t, name) }
			f, want := query.Filter{Origin: origin}, slices.Clone(records)
			keep := func(wanted func(eventstore.Record) bool) {
				want = slices.DeleteFunc(want, func(r eventstore.Record) bool { return !wanted(r) })
			}
			if using("repo") {
				f.Repos = []string{like.Repo, "/elsewhere"}
				keep(func(r eventstore.Record) bool { return r.Repo == like.Repo })
			}
			if using("session") && like.Session != "" {
				f.Session = like.Session
				keep(func(r eventstore.Record) bool { return r.Session == like.Session })
			}
			if using("types") {
				f.Types = []string{like.Type, " Guard"}
				keep(func(r eventstore.Record) bool { return r.Type == like.Type || strings.HasPrefix(r.Type, "guard.") })
			}
			if using("since") {
				f.Since = like.Time
				keep(func(r eventstore.Record) bool { return !r.Time.Before(like.Time) })
			}
			if using("limit") {
				f.Limit = 3
				want = want[max(len(want)-3, 0):]
			}
			if got := seqs(log, f); !slices.EqualFunc(got, want, func(seq int64, r eventstore.Record) bool { return seq == r.Seq }) {
				t.Fatalf("found %v, want %d events", got, len(want))
			}
		})
	})
}

func saying(t *testing.T, texts ...string) *eventstore.Store {
	store := logtest.Open(t)
	for _, text := range texts {
		write(t, store, "herald/run", eventstore.Record{Time: noon}, herald.Replied{Text: text})
	}
	return store
}

func TestASearchIsJustText(t *testing.T) {
	store := saying(t, "git push --force", "push it\nNOT now", `Größe "ändern" (a_b.go)`, "修正してください", "see 3f2a9c1d0e5b7a6c8d9e0f1a2b3c4d5e6f7a8b9c\x00\xff", strings.Repeat("é", 5000))
	bothLogs(t, store, func(t *testing.T, log *query.Log) {
		for text, want := range map[string][]int64{
			"push --force": {1}, "PUSH": {1, 2}, "push NOT": {2}, "push OR force": nil, `"push`: {1, 2}, "pus*": nil, "terms:push": nil,
			"' & !push) --": {1, 2}, "GRÖßE": {3}, "a_b.go": {3}, "修正": {4}, "3F2A9C1": {5}, "3f2a9c2": nil, strings.Repeat("é", 5000): {6},
		} {
			equal(t, seqs(log, query.Filter{Text: text}), want)
		}
		_, err := eventstore.Collect(log.Find(t.Context(), query.Filter{Text: "--"}))
		equal(t, domain.RefusalCode(err), "no-words")
	})
}

func TestARequestFilterTakesInItsFlowAndNoOther(t *testing.T) {
	_, store := logOf(t)
	flow := logtest.Generate(store, 400, noon)
	ref := all[step.Finished](flow)[2].Request.Ref
	ref.Project = strings.ToUpper(ref.Project)
	bothLogs(t, store, func(t *testing.T, log *query.Log) {
		found := must(eventstore.Collect(log.Find(t.Context(), query.Filter{Request: &ref})))
		contains(t, types(found), "prflow.granted", "step.built", "prflow.commented", "watch.merged")
		equal(t, slices.ContainsFunc(found, func(e projections.Entry) bool { return e.Session != flow[0].Session }), false)
		equal(t, types(must(eventstore.Collect(log.Find(t.Context(), query.Filter{Request: &ref, Text: "spelt", Limit: 1, Types: []string{"prflow.commented"}})))),
			[]string{"prflow.commented"})
	})
}

func TestFollowGivesEachEventOnce(t *testing.T) {
	store := saying(t, "old tea", "older tea", "coffee")
	var got []int64
	for entry, err := range query.Local(store).Follow(t.Context(), query.Filter{Text: "tea", Limit: 1}) {
		got = append(got, must(entry, err).Seq)
		if len(got) == 3 {
			break
		} else if len(got) == 1 {
			write(t, store, "herald/run", entry.Record, herald.Replied{Text: "tea"}, herald.Replied{Text: "milk"}, herald.Replied{Text: "tea"})
		}
	}
	equal(t, got, []int64{2, 4, 6})
}

func TestSinceAsPeopleTypeIt(t *testing.T) {
	now := noon.In(time.FixedZone("east", 2*3600))
	for text, want := range map[string]string{
		"2h": "03-10 12:00", " 2 Hours ago": "03-10 12:00", "1h30m": "03-10 12:30", "3d": "03-07 14:00", "1.week": "03-03 14:00",
		"Yesterday": "03-09 00:00", "today": "03-10 00:00", "2027-02-01": "02-01 00:00", "2027-02-01 9:30": "02-01 09:30", "2027-02-01t09:30:00z": "02-01 11:30",
	} {
		equal(t, must(query.ParseSince(text, now)).In(now.Location()).Format("01-02 15:04"), want)
	}
	for _, text := range []string{"5", "-2h", "01/02/2027", "2027-02-30", "2 months", "soon"} {
		_, err := query.ParseSince(text, now)
		equal(t, domain.RefusalCode(err), "bad-time")
	}
}

func TestCSVHoldsNoFormulaOrEscape(t *testing.T) {
	hostile := rapid.StringOf(rapid.SampledFrom([]rune("=+-@;,\" \t\r\n\x1b\u202e＝A1")))
	rapid.Check(t, func(t *rapid.T) {
		text := hostile.Draw(t, "text")
		entry := projections.Entry{Origin: text, Record: eventstore.Record{Type: text, Stream: text, Data: []byte(text), Scope: eventstore.Scope{Repo: text, Session: text}}}
		var out strings.Builder
		must(0, projections.WriteCSV(&out, projections.Each([]projections.Entry{entry})))
		rows := must(csv.NewReader(strings.NewReader(out.String())).ReadAll())
		for _, cell := range strings.Split(strings.Join(rows[1], ";"), ";") {
			if len(rows) != 2 || strings.IndexAny(strings.TrimLeft(cell, `" `), "=+-@＝") == 0 || strings.ContainsAny(cell, "\t\r\n\x1b\u202e") {
				t.Fatalf("a spreadsheet or terminal would act on %q", cell)
			}
		}
	})
}
