package projections_test

import (
	"testing"

	"docket/domain/change"
	"docket/domain/prflow"
	"docket/eventstore"
	"docket/projections/answer"
)

func TestTheObstaclesOfARequestThatNoFlowFollowsAreThoseLastRead(t *testing.T) {
	t.Parallel()
	const link = "https://github.com/acme/app/pull/14"
	ref := must(change.ParseLink(link))
	log, store := logOf(t)
	read := func(ref change.Ref, reasons ...prflow.Reason) {
		write(t, store, prflow.Requests.Stream(ref.Key()), eventstore.Record{Time: noon},
			prflow.Read{Request: change.Request{Ref: ref, State: change.Open}, Reasons: reasons})
	}
	failed := prflow.Reason{Code: "check-failed", WaitsFor: prflow.Person, About: "lint", Text: `the check "lint" failed`}
	comment := prflow.Reason{Code: "unanswered", WaitsFor: prflow.Person, Text: "bob's comment: " + link + "#r1"}

	read(ref, failed, comment)
	read(ref.Ref(1), failed)
	equal(t, must(answer.Obstacles(t.Context(), log, ref, noon)), []answer.Obstacle{
		{Text: failed.Text, WaitsFor: prflow.Person, URL: link}, {Text: "bob's comment", WaitsFor: prflow.Person, URL: link + "#r1"},
	})
	read(ref)
	equal(t, len(must(answer.Obstacles(t.Context(), log, ref, noon))), 0)
}
