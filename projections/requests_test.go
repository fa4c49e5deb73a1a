package projections_test

import (
	"fmt"
	"testing"

	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/eventstore"
)

func TestTheInboxLeavesOldRequestsUnread(t *testing.T) {
	log, store := logOf(t)
	request := func(number int) change.Request {
		return change.Request{Ref: must(change.ParseLink(fmt.Sprint("https://github.com/acme/app/pull/", number))), State: change.Open}
	}
	old := eventstore.Record{Time: noon.AddDate(-1, 0, 0)}
	for number := 1; number <= 3; number++ {
		write(t, store, "herald/old", old, step.Finished{Request: new(request(number))})
	}
	write(t, store, "request/2", old, prflow.Read{Request: request(2)})
	write(t, store, "herald/new", eventstore.Record{Time: noon}, step.Finished{Request: new(request(4))})
	var numbers []int
	for _, news := range must(log.FreshRequests(t.Context(), noon, []string{request(3).Ref.Key()})) {
		numbers = append(numbers, news.Request().Ref.Number)
	}
	equal(t, numbers, []int{3, 2, 4})
	equal(t, len(must(log.OpenRequests(t.Context()))), 4)
}
