package projections_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/projections"
	"docket/projections/view"
)

func recordedAt(seq int, at time.Time, event domain.Event) projections.Entry {
	return projections.Entry{Record: eventstore.Record{Seq: int64(seq), Time: at, Type: event.Type(), Data: must(json.Marshal(event))}}
}

func TestWhatWasNoticedLateStandsWhereItHappened(t *testing.T) {
	merged, next := noon.Add(time.Hour), noon.Add(24*time.Hour)
	approval := change.Review{Verdict: change.Approved, Time: merged.Add(400 * time.Millisecond)}
	entries := projections.AsHappened([]projections.Entry{
		recordedAt(1, noon, prflow.Readied{}),
		recordedAt(2, merged.Add(time.Second), watch.Merged{Request: change.Request{State: change.Merged, Ended: merged}}),
		recordedAt(3, next, prflow.Commented{Comment: change.Comment{Time: noon.Add(time.Minute)}}),
		recordedAt(4, next, prflow.Reviewed{Review: approval}),
		recordedAt(5, next, prflow.Reviewed{Review: change.Review{Verdict: change.Dismissed, Time: noon}}),
		recordedAt(6, next, prflow.Commented{Comment: change.Comment{Time: next.Add(time.Hour)}}),
		recordedAt(7, next, prflow.Ended{Why: prflow.Merged, Time: merged}),
	})
	var order []int64
	for _, entry := range entries {
		order = append(order, entry.Seq)
	}
	if !slices.Equal(order, []int64{1, 3, 4, 2, 7, 5, 6}) {
		t.Fatalf("the order is %v", order)
	}
	story, log := view.Timeline{AsHappened: true}, view.Timeline{}
	row := story.Row(entries[2])
	contains(t, row.Clock+row.Summary.Text(view.Unpainted), merged.Local().Format(time.TimeOnly), "(noticed "+view.Moment(next)+")")
	contains(t, log.Row(entries[2]).Summary.Text(view.Unpainted), "(on the forge "+view.Moment(merged)+")")
}

func TestDocketsOwnEventsKeepTheirOrderWhateverTheClockDid(t *testing.T) {
	moment := rapid.Map(rapid.IntRange(0, 5000), func(ms int) time.Time { return noon.Add(time.Duration(ms) * time.Millisecond) })
	rapid.Check(t, func(t *rapid.T) {
		var entries []projections.Entry
		for seq, found := range rapid.SliceOf(rapid.Bool()).Draw(t, "found") {
			var event domain.Event = prflow.Readied{}
			if found {
				event = prflow.Commented{Comment: change.Comment{Time: moment.Draw(t, "happened")}}
			}
			entries = append(entries, recordedAt(seq, moment.Draw(t, "recorded"), event))
		}
		ordered := projections.AsHappened(entries)
		own := slices.DeleteFunc(slices.Clone(ordered), func(e projections.Entry) bool { return e.Type != prflow.Readied{}.Type() })
		if len(ordered) != len(entries) || !slices.IsSortedFunc(own, projections.Chronologically) {
			t.Fatalf("%v became %v", entries, ordered)
		}
	})
}
