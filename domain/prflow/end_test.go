package prflow_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"docket/domain/change"
	"docket/domain/prflow"
)

func TestWhatWasSaidBeforeAnUnseenMergeIsRecordedAndWakesNobody(t *testing.T) {
	w := inReview(t)
	w.review(reviewer, change.ChangesRequested)
	w.wait(time.Minute)
	w.review(reviewer, change.Approved)
	w.comment(reviewer, "One more thing for later.")
	w.forge.State, w.forge.Ended = change.Merged, w.now
	w.wait(time.Hour)

	var got []string
	for _, event := range w.observe() {
		got = append(got, event.Type())
		if review, ok := event.(prflow.Reviewed); ok {
			got[len(got)-1] = fmt.Sprint(review.Verdict)
		}
	}
	if want := []string{"prflow.commented", "changes-requested", "approved", "prflow.ended"}; !slices.Equal(got, want) || !w.Ended.Time.Equal(w.forge.Ended) {
		t.Errorf("got %v, ended at %v; want %v, at %v", got, w.Ended.Time, want, w.forge.Ended)
	}
}
