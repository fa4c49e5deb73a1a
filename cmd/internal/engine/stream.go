package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"docket/domain"
	"docket/eventstore"
)

// Stream is one instance of a workflow. Its state is always a fold of what the
// log holds, whichever process wrote it. It is safe for concurrent use.
type Stream[S, C any] struct {
	engine  *Engine
	machine domain.Machine[S, C]
	name    string
	scope   eventstore.Scope

	mu      sync.Mutex
	state   S
	version int64
}

// Open returns the instance id of a workflow. It reads nothing yet. The events
// that it appends are marked with scope.
func Open[S, C any](eng *Engine, machine domain.Machine[S, C], id string, scope eventstore.Scope) *Stream[S, C] {
	return &Stream[S, C]{engine: eng, machine: machine, name: machine.Stream(id), scope: scope}
}

// State returns the state as last loaded or changed, without I/O.
func (s *Stream[S, C]) State() S {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// Load reads what has been appended since the last call and returns the state.
func (s *Stream[S, C]) Load(ctx context.Context) (S, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.catchUp(ctx)
	return s.state, err
}

// Do decides the command on the latest state and appends its events. It
// returns the state after them, and the events, of which there may be none.
// If another process gets in first, it decides again.
func (s *Stream[S, C]) Do(ctx context.Context, command C) (S, []domain.Event, error) {
	return s.DoOnce(ctx, "", command)
}

// DoOnce is Do, except that it appends nothing if any process has used key.
func (s *Stream[S, C]) DoOnce(ctx context.Context, key string, command C) (S, []domain.Event, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		events, err := s.try(ctx, key, command)
		if errors.Is(err, eventstore.ErrDuplicate) {
			return s.state, nil, nil
		} else if !errors.Is(err, eventstore.ErrConflict) {
			return s.state, events, err
		}
	}
}

func (s *Stream[S, C]) try(ctx context.Context, key string, command C) ([]domain.Event, error) {
	store, err := s.catchUp(ctx)
	if err != nil {
		return nil, err
	}
	events, err := s.machine.Decide(s.state, command)
	if err != nil {
		return nil, err
	}
	records, err := store.Append(ctx, eventstore.Batch{
		Stream: s.name, After: s.version, Key: key, Scope: s.scope, Time: s.engine.Now(), Events: events,
	})
	if err != nil {
		return nil, err
	}
	return events, s.apply(records)
}

func (s *Stream[S, C]) catchUp(ctx context.Context) (*eventstore.Store, error) {
	store, err := s.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	records, err := store.Stream(ctx, s.name, s.version)
	if err != nil {
		return nil, err
	}
	return store, s.apply(records)
}

// apply folds records rather than the events just decided, because the store
// may have redacted them.
func (s *Stream[S, C]) apply(records []eventstore.Record) error {
	for _, record := range records {
		event, err := s.machine.Events.Decode(record.Type, record.Data)
		if err != nil {
			return fmt.Errorf("read event %d of the log: %w", record.Seq, err)
		}
		s.state, s.version = s.machine.Apply(s.state, event), record.Version
	}
	return nil
}
