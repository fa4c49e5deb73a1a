package eventstore

import (
	"context"
	"database/sql"
	"encoding/json"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jonboulle/clockwork"
)

const (
	pageSize = 1000
	// pollInterval bounds how late another process's append is seen, and
	// spaces the tries after a failure.
	pollInterval = 500 * time.Millisecond
)

// Subscriber is a Watermill subscriber that tails the log. A topic is the name
// of a checkpoint. Messages come in order, each after the one before was
// acknowledged. The checkpoint moves once a page and processes share it, so
// handlers must be idempotent.
type Subscriber struct {
	// Clock and Log may be replaced before the first subscription.
	Clock clockwork.Clock
	Log   *slog.Logger

	store      *Store
	perMessage int
	types      []string

	closed context.Context
	close  context.CancelFunc
	tails  sync.WaitGroup
}

// NewSubscriber delivers events of the given types, or of all types if none is
// given, up to perMessage at a time. Records unpacks a message.
func NewSubscriber(store *Store, perMessage int, types ...string) *Subscriber {
	s := &Subscriber{Clock: clockwork.NewRealClock(), Log: slog.Default(), store: store, perMessage: perMessage, types: types}
	s.closed, s.close = context.WithCancel(context.Background())
	return s
}

// Records returns the events in a Subscriber's message.
func Records(msg *message.Message) (records []Record, err error) {
	err = json.Unmarshal(msg.Payload, &records)
	return records, err
}

// Subscribe delivers the events after the topic's checkpoint until ctx ends.
func (s *Subscriber) Subscribe(ctx context.Context, topic string) (<-chan *message.Message, error) {
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(s.closed, cancel)
	out := make(chan *message.Message)
	s.tails.Go(func() {
		defer close(out)
		s.tail(ctx, topic, out)
	})
	return out, nil
}

// Close ends every subscription and waits for them.
func (s *Subscriber) Close() error {
	s.close()
	s.tails.Wait()
	return nil
}

// tail tries a page that failed again: its checkpoint has not moved.
func (s *Subscriber) tail(ctx context.Context, topic string, out chan<- *message.Message) {
	for logged := ""; ctx.Err() == nil; {
		changed := s.store.Changed()
		more, err := s.deliverPage(ctx, topic, out)
		if err == nil {
			logged = ""
		} else if ctx.Err() == nil && err.Error() != logged {
			logged = err.Error()
			s.Log.Error("a subscriber cannot follow the log, and keeps trying", "subscriber", topic, "error", err)
		}
		if err != nil || !more {
			s.pause(ctx, changed)
		}
	}
}

func (s *Subscriber) deliverPage(ctx context.Context, topic string, out chan<- *message.Message) (more bool, err error) {
	if err := s.store.Recover(ctx); err != nil {
		return false, err
	}
	generation := s.store.Generation()
	after, err := Checkpoint(ctx, s.store.DB(), topic)
	if err != nil {
		return false, err
	}
	last, err := s.store.Head(ctx)
	if err != nil || last <= after {
		return false, err
	}
	page, err := s.page(ctx, after, last)
	if err != nil {
		return false, err
	} else if full(page, pageSize) {
		last = page[len(page)-1].Seq
	}
	for records := range slices.Chunk(page, s.perMessage) {
		if err := s.deliver(ctx, records, out); err != nil {
			return false, err
		}
	}
	return true, s.store.Update(ctx, func(tx *sql.Tx) error {
		if s.store.Generation() != generation {
			return nil // the page may be another log's
		}
		return Advance(ctx, tx, topic, last)
	})
}

// page leaves it to SQLite to pass over the types that are not wanted.
func (s *Subscriber) page(ctx context.Context, after, last int64) ([]Record, error) {
	if len(s.types) == 0 {
		return firstPage(s.store.Select(ctx, "WHERE seq > ? AND seq <= ? ORDER BY seq", after, last), pageSize)
	}
	types, _ := Marshal(s.types) // strings always encode
	return firstPage(s.store.Select(ctx, "WHERE seq > ? AND seq <= ? AND type IN (SELECT value FROM json_each(?)) ORDER BY seq",
		after, last, string(types)), pageSize)
}

// deliver sends the records until they are acknowledged.
func (s *Subscriber) deliver(ctx context.Context, records []Record, out chan<- *message.Message) error {
	payload, err := Marshal(records)
	for err == nil {
		msg := message.NewMessageWithContext(ctx, strconv.FormatInt(records[0].Seq, 10), payload)
		select {
		case out <- msg:
		case <-ctx.Done():
		}
		select {
		case <-msg.Acked():
			return nil
		case <-msg.Nacked():
			s.pause(ctx, nil)
		case <-ctx.Done():
		}
		err = ctx.Err()
	}
	return err
}

func (s *Subscriber) pause(ctx context.Context, wake <-chan struct{}) {
	timer := s.Clock.NewTimer(pollInterval)
	defer timer.Stop()
	select {
	case <-wake:
	case <-timer.Chan():
	case <-ctx.Done():
	}
}
