package notice_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"docket/domain"
	"docket/domain/notice"
)

func TestPlace(t *testing.T) {
	exact, tree := notice.Place{Dir: "/tree/sub", Repo: "/tree"}, notice.Place{Repo: "/tree"}
	for dir, want := range map[string][2]bool{
		"/tree/sub": {true, true}, "/tree": {false, true}, "/tree/sub/deep": {false, true}, "/tree-2": {false, false}, "/": {false, false},
	} {
		if got := [2]bool{exact.Holds(dir), tree.Holds(dir)}; got != want {
			t.Errorf("%s gave %v, want %v", dir, got, want)
		}
	}
}

func TestOutbox(t *testing.T) {
	here := notice.Place{Dir: "/here"}
	merge := notice.Notice{ID: "merge", Text: "x", Place: here, Wake: notice.AsConfigured}
	review := notice.Notice{ID: "review", Text: "x", Place: here, Wake: notice.Always}
	late := notice.Notice{ID: "late", Text: "x", Place: here, Wake: notice.AsConfigured}
	var state notice.State
	for _, step := range []struct {
		command notice.Command
		want    []domain.Event
	}{
		{notice.Raise{Notice: late}, []domain.Event{notice.Raised{Notice: late}}},
		{notice.Raise{Notice: merge}, []domain.Event{notice.Raised{Notice: merge}}},
		{notice.Raise{Notice: review}, []domain.Event{notice.Raised{Notice: review}}},
		{notice.ConfirmWake{ID: "merge", Dir: "/here"}, nil},
		{notice.Deliver{ID: "merge"}, []domain.Event{notice.Delivered{ID: "merge"}}},
		{notice.Deliver{ID: "merge", Saved: true}, []domain.Event{notice.Acknowledged{ID: "merge"}}},
		{notice.Deliver{ID: "review", Saved: true}, []domain.Event{notice.Delivered{ID: "review"}, notice.Acknowledged{ID: "review"}}},
		{notice.Deliver{ID: "late", Saved: true}, []domain.Event{notice.Delivered{ID: "late"}, notice.Acknowledged{ID: "late"}}},
		{notice.ConfirmWake{ID: "review", Dir: "/there"}, nil},
		{notice.ConfirmWake{ID: "review", Dir: "/here"}, []domain.Event{
			notice.Woke{ID: "merge", WakeID: "wake/review"}, notice.Woke{ID: "review", WakeID: "wake/review"},
		}},
		{notice.Silence{}, []domain.Event{notice.Silenced{ID: "late"}}},
	} {
		events, err := notice.Machine.Decide(state, step.command)
		if diff := cmp.Diff(step.want, events); diff != "" || err != nil {
			t.Fatalf("%+v gave %v (-want +got):\n%s", step.command, err, diff)
		}
		state = notice.Machine.Fold(state, events...)
		if again, _ := notice.Machine.Decide(state, step.command); len(again) > 0 {
			t.Fatalf("repeating %+v gave %v", step.command, again)
		}
	}
	if len(state.Pending()) > 0 || state.Acknowledged != 3 {
		t.Errorf("ended as %+v", state)
	}
}
