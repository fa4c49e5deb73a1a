package eventstore_test

import (
	"slices"
	"strings"
	"testing"

	"docket/domain"
	"docket/eventstore"
)

type bulky struct {
	Name string `json:"name" log:"name"`
}

func (bulky) Type() string { return "test.bulky" }

func TestASubscriberGetsEveryLargeEventInSmallPages(t *testing.T) {
	t.Parallel()
	const count, size = 10, eventstore.PageBytes / 3
	store, err := eventstore.Open(t.Context(), t.TempDir()+"/docket.db")
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	batch := eventstore.Batch{Stream: "test/x", Events: slices.Repeat([]domain.Event{bulky{strings.Repeat("x", size)}}, count)}
	if _, err := store.Append(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
	subscriber := eventstore.NewSubscriber(store, 1000, bulky{}.Type())
	defer subscriber.Close()
	messages, _ := subscriber.Subscribe(t.Context(), "large")
	for next := int64(1); next <= count; {
		message := <-messages
		page, err := eventstore.Records(message)
		if err != nil || len(page) > 3 || page[0].Seq != next {
			t.Fatalf("after event %d came a page of %d (%v)", next-1, len(page), err)
		}
		next += int64(len(page))
		message.Ack()
	}
}
