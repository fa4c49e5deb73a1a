package prflow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
)

func TestTheDialogNamesAllThatWouldBePublished(t *testing.T) {
	offer := prflow.Offer{Begin: grant(prflow.Defaults()), Changed: []domain.Path{"a", "b", "c", "d"}, Kept: []domain.Path{"notes\n"}, Unpushed: 2, Shared: true}
	text := fmt.Sprint(offer.Warnings(), offer.Terms())
	for _, part := range []string{"a, b, c and 1 more", "2 commits that you have not pushed", "other people's commits into main", `"notes\n" stay out`} {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
	offer.Settings.AutoMerge, offer.Kept = false, nil
	if got := offer.Options(); !slices.Equal(got, []string{"Allow", "Don't allow"}) {
		t.Errorf("the options are %q", got)
	}
}

func TestTheFlagGrantsNoSurprise(t *testing.T) {
	for code, offer := range map[string]prflow.Offer{"": {Unpushed: 1}, "unpushed-commits": {NewBranch: true, Unpushed: 1}, "shared-branch": {Shared: true}} {
		if _, err := offer.ByFlag(); domain.RefusalCode(err) != code {
			t.Errorf("%+v gave %v, want %q", offer, err, code)
		}
	}
}

func TestWaitingIsWorthwhileOnlyIfTheFlowMayConclude(t *testing.T) {
	w := inReview(t)
	expect := func(within time.Duration, want bool) {
		t.Helper()
		w.observe()
		if w.MayConclude(w.now, w.now.Add(within)) != want {
			t.Errorf("within %v of %v: want %v", within, w.reasons(), want)
		}
	}
	expect(time.Minute, false)
	expect(time.Hour, true)
	w.check(change.Pending)
	w.review(reviewer, change.Approved)
	expect(time.Minute, true)
	expect(0, false)
	w.check(change.Failed)
	expect(time.Hour, false)
}
