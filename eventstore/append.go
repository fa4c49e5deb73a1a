package eventstore

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"docket/domain"
)

// Batch is events that enter one stream together or not at all.
type Batch struct {
	Stream string
	// After is the stream's version that the events were decided on.
	After int64
	// Key, unless empty, can be used only once in the whole log.
	Key    string
	Scope  Scope
	Time   time.Time
	Events []domain.Event
}

// pending is a batch that waits for its commit.
type pending struct {
	records []Record
	err     error
	done    chan struct{}
}

// Append adds the batch to the log and returns it as stored, or ErrConflict or
// ErrDuplicate. Concurrent appends share a transaction. A queued append is not
// abandoned when ctx ends, so the caller always learns what happened.
func (s *Store) Append(ctx context.Context, batch Batch) ([]Record, error) {
	if err := ctx.Err(); err != nil || len(batch.Events) == 0 {
		return nil, err
	}
	records, err := batch.records(s.secrets.RedactEvent)
	if err != nil {
		return nil, err
	}
	records[0].Key = batch.Key
	p := &pending{records: records, done: make(chan struct{})}
	s.mu.Lock()
	s.queue = append(s.queue, p)
	s.mu.Unlock()

	// Whoever gets the turn commits for everyone, so a lone append never
	// waits for another goroutine.
	select {
	case <-p.done:
	case s.turn <- struct{}{}:
		s.flush()
		<-s.turn
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.records, nil
}

func (s *Store) flush() {
	s.mu.Lock()
	group := s.queue
	s.queue = nil
	s.mu.Unlock()
	if len(group) == 0 {
		return
	}

	err := s.commit(group)
	for _, p := range group {
		if err != nil {
			p.err = err
		}
		close(p.done)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
}

// commit returns once the group is in the file that is at the log's path.
func (s *Store) commit(group []*pending) error {
	for {
		f := s.file.Load()
		failed := f.writer.commit(group, f.inPlace)
		if !f.inPlace() {
			if loss, err := s.reopen(); err != nil || failed == nil && loss.Restored {
				return err
			}
		} else if !errors.Is(failed, errMoved) {
			return s.explain("write to", failed)
		}
	}
}

// records returns the batch's events, as yet with no place in the chain. clean is the last to see each.
func (b Batch) records(clean func(domain.Event) domain.Event) ([]Record, error) {
	records := make([]Record, len(b.Events))
	for i, event := range b.Events {
		data, err := Marshal(clean(event))
		if err != nil {
			return nil, fmt.Errorf("encode %s: %w", event.Type(), err)
		}
		records[i] = Record{
			Stream:  b.Stream,
			Version: b.After + int64(i) + 1,
			Type:    event.Type(),
			Time:    b.Time.UTC().Truncate(time.Microsecond),
			Scope:   b.Scope,
			Data:    data,
		}
	}
	return records, nil
}

// Marshal encodes a value as the log does an event's data. It
// leaves <, > and & alone, so that commands read well in sqlite3.
func Marshal(value any) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}
