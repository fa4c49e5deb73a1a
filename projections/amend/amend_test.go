package amend_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/forget"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/projections"
	"docket/projections/amend"
	"docket/projections/logtest"
)

func must[T any](value T, err error) T { return logtest.Must(value, err) }

var day = time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)

// log is one in memory, with an event for each day.
type log struct {
	records []eventstore.Record
	end     forget.Position
}

func (l *log) add(stream string, events ...domain.Event) *log {
	for _, event := range events {
		batch := eventstore.Batch{Stream: stream, Time: day.AddDate(0, 0, len(l.records)), Events: []domain.Event{event}}
		r := must(batch.Following(l.end))[0]
		l.records, l.end = append(l.records, r), eventstore.Next(l.end, r.Hash)
	}
	return l
}

func (l *log) history() eventstore.History {
	return eventstore.History{Records: projections.Each(l.records), Amendments: must(eventstore.Amendments(projections.Each(l.records)))}
}

func (l *log) erase(text string) amend.Erasure {
	erasure := must(amend.Erase(l.history(), must(forget.NewText(text))))
	for _, r := range erasure.Records {
		l.records[r.Seq-1] = r
	}
	l.add(forget.Stream, erasure.Events("Ann")...)
	return erasure
}

func said(text string) guard.Blocked {
	return guard.Blocked{Subject: guard.Subject{Command: "echo " + text, Dir: "/work"}, Reason: fmt.Sprintf("no %q here", text)}
}

func TestAnyTextIsErasedAndAnyOtherEditShows(t *testing.T) {
	t.Parallel()
	texts := rapid.Custom(func(t *rapid.T) string {
		return "Z" + rapid.StringOfN(rapid.RuneFrom([]rune("AB\"'\\<&\n é\u2028")), 2, 8, -1).Draw(t, "text") + "Q"
	})
	rapid.Check(t, func(t *rapid.T) {
		l, all := &log{}, rapid.SliceOfN(texts, 1, 4).Draw(t, "texts")
		for _, text := range all {
			l.add("guard/a", said(text), said(text+" "+all[0]))
		}
		for _, text := range all {
			l.erase(text)
			if _, err := l.history().Check(nil); err != nil {
				t.Fatalf("after erasing %q: %v", text, err)
			}
		}
		for _, r := range l.records {
			if r.Amendment() == nil && strings.ContainsAny(string(r.Data), "ZQ") {
				t.Fatalf("some text is left in %s", r.Data)
			}
		}
		edited := &l.records[rapid.IntRange(0, 2*len(all)-1).Draw(t, "edited")]
		edited.Data = []byte(strings.Replace(string(edited.Data), "/work", "/else", 1))
		l.erase("echo")
		_, err := l.history().Check(nil)
		if broken, _ := errors.AsType[*eventstore.BrokenChain](err); broken == nil || broken.Seq != edited.Seq {
			t.Fatalf("the edit of event %d gives %v", edited.Seq, err)
		}
	})
}

func TestErasingLeavesNamesAndEveryRecordedLogStillFolds(t *testing.T) {
	t.Parallel()
	for _, path := range must(filepath.Glob(filepath.Join(logtest.Root(), "testdata", "logs", "*.jsonl"))) {
		l := &log{records: logtest.Recording(strings.TrimSuffix(filepath.Base(path), ".jsonl"))}
		for _, r := range l.records {
			l.end = eventstore.Next(l.end, r.Hash)
		}
		before := slices.Clone(l.records)
		for _, text := range []string{"main", "commit", "author", "http"} {
			l.erase(text)
		}
		for i, r := range before {
			if was, is := names(r), names(l.records[i]); was != is {
				t.Fatalf("%s: the names in event %d were %s, and are %s", path, r.Seq, was, is)
			}
		}
	}
}

func TestAWithheldEventIsNotTakenForAnOldOne(t *testing.T) {
	t.Parallel()
	l := (&log{}).add("summary/a", slices.Repeat([]domain.Event{guard.Passed{}}, 4)...)
	l.records[0], l.records[2] = l.records[0].Withhold(), l.records[2].Withhold()
	forwarded := l.history()
	forwarded.Origin = "ann"
	for days, want := range []int64{0, 0, 2, 2, 4} {
		if p := must(amend.Prune(forwarded, amend.Limits{Before: day.AddDate(0, 0, days)})); p.Events != want {
			t.Errorf("before day %d, %d events go", days, p.Events)
		}
	}
}

func names(r eventstore.Record) string {
	return string(must(json.Marshal(domain.Rewrite(projections.Entry{Record: r}.Event(), func(text string, mark domain.Mark) string {
		return map[bool]string{true: text}[mark == domain.Name]
	}))))
}

func TestPruningStopsShortOfWhatIsNeeded(t *testing.T) {
	t.Parallel()
	one, two := change.Ref{Number: 1}, change.Ref{Number: 2}
	old := func() *log { return (&log{}).add("guard/old", guard.Passed{}, guard.Finished{}) }
	for name, c := range map[string]struct {
		log     *log
		days    int
		through int64
		why     string
	}{
		"all of it":       {old(), 9, 2, ""},
		"none of it":      {old(), 0, 0, ""},
		"half a command":  {old(), 1, 0, "guard/old goes on past that date"},
		"an open run":     {old().add("herald/a", herald.Started{}).add("guard/b", guard.Blocked{}), 9, 2, "herald/a is still live"},
		"an ended run":    {old().add("herald/a", herald.Started{}, herald.Ended{}), 9, 4, ""},
		"a live flow":     {old().add("prflow/a", prflow.Granted{}), 9, 2, "prflow/a is still live"},
		"an expired flow": {old().add("prflow/a", prflow.Granted{}, prflow.WindowStarted{Start: day, End: day}), 9, 4, ""},
		"runs that overlap": {old().add("herald/a", herald.Started{}).add("herald/b", herald.Started{}).add("herald/a", herald.Ended{}),
			9, 2, "herald/b is still live"},
		"between two watches": {old().add("watch/terminal", watch.Armed{Change: one}, watch.Cancelled{Change: one}, watch.Armed{Change: two}),
			9, 4, "watch/terminal is still live"},
		"a question that nobody answered": {old().add("guard/b", guard.Asked{}), 9, 3, ""},
	} {
		limits := amend.Limits{Before: day.AddDate(0, 0, c.days), Now: day.AddDate(1, 0, 0)}
		if p := must(amend.Prune(c.log.history(), limits)); p.Through.Seq != c.through || p.Why != c.why {
			t.Errorf("%s: it prunes up to event %d, because %q", name, p.Through.Seq, p.Why)
		}
	}
}

func TestPruningKeepsTheRulesAndTellsOtherProcesses(t *testing.T) {
	t.Parallel()
	store := logtest.Open(t)
	other := must(eventstore.Open(t.Context(), store.Path()))
	defer other.Close()
	book := policy.RulesChanged{Held: policy.Loosening{Removed: []policy.Rule{{Verdict: policy.Block}}}}
	must(store.Append(t.Context(), eventstore.Batch{Stream: "rules/config", Time: day, Events: []domain.Event{book}}))
	generation := other.Generation()

	must(0, store.Amend(t.Context(), func(log eventstore.History, _ *sql.Tx) (eventstore.Amendment, error) {
		p := must(amend.Prune(log, amend.Limits{Before: day.AddDate(0, 0, 1)}))
		pruned := eventstore.Batch{Stream: forget.Stream, Events: []domain.Event{forget.Pruned{Through: p.Through}}}
		return eventstore.Amendment{Through: p.Through.Seq, Batches: append(p.Rules, pruned)}, nil
	}))
	must(0, other.Recover(context.Background()))
	kept := must(other.Stream(t.Context(), "rules/config", 0))
	if len(kept) != 1 || kept[0].Seq != 2 || !strings.Contains(string(kept[0].Data), "block") || other.Generation() == generation {
		t.Errorf("the rules are %+v, in generation %d", kept, other.Generation())
	}
	if _, err := store.DB().Exec("DELETE FROM events"); err == nil {
		t.Error("the log has lost its protection")
	}
}
