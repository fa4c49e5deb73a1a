package projections_test

import (
	"testing"
	"time"

	"docket/domain/change"
	"docket/domain/prflow"
	"docket/projections"
	"docket/projections/view"
)

func TestAPushThatWasNoticedLateStandsBeforeItsApprovalAndTheMerge(t *testing.T) {
	approved, next := noon.Add(time.Hour), noon.Add(24*time.Hour)
	entries := projections.AsHappened([]projections.Entry{
		recordedAt(1, noon, prflow.Readied{}),
		recordedAt(2, next, prflow.Pushed{Head: "new", Foreign: true}),
		recordedAt(3, next, prflow.Reviewed{Review: change.Review{Verdict: change.Approved, Commit: "old", Time: noon.Add(time.Minute)}}),
		recordedAt(4, next, prflow.Reviewed{Review: change.Review{Verdict: change.Approved, Commit: "new", Time: approved}}),
		recordedAt(5, next, prflow.CheckFailed{}),
		recordedAt(6, next, prflow.Ended{Why: prflow.Merged, Time: approved.Add(time.Hour)}),
	})
	var order []int64
	for _, entry := range entries {
		order = append(order, entry.Seq)
	}
	equal(t, order, []int64{1, 3, 2, 4, 6, 5})
	story := view.Timeline{AsHappened: true}
	push := story.Row(entries[2])
	contains(t, push.Clock+push.Summary.Text(view.Unpainted), approved.Local().Format(time.TimeOnly), "(then or earlier)")
	contains(t, story.Row(entries[5]).Summary.Text(view.Unpainted), "(then or earlier)")
}
