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
	clones  cloneReader

	mu sync.Mutex
	fold[S]
}

// Open returns the instance id of a workflow. It reads nothing yet. The events
// that it appends are marked with scope.
func Open[S, C any](eng *Engine, machine domain.Machine[S, C], id string, scope eventstore.Scope) *Stream[S, C] {
	return &Stream[S, C]{engine: eng, machine: machine, name: machine.Stream(id), scope: scope, clones: (*Engine).askGit}
}

// WithoutGit keeps a new stream's appends from starting git, for those that have no
// time for it. Their events may then lack the user.
func (s *Stream[S, C]) WithoutGit() *Stream[S, C] {
	s.clones = (*Engine).readSettings
	return s
}

// From returns a copy of the stream, as far as it has been read, that marks
// its events with another scope.
func (s *Stream[S, C]) From(scope eventstore.Scope) *Stream[S, C] {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Stream[S, C]{engine: s.engine, machine: s.machine, name: s.name, scope: scope, clones: s.clones, fold: s.fold}
}

// State returns the state as last loaded or changed, without I/O.
func (s *Stream[S, C]) State() S {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// Revision differs whenever a stream's state may.
type Revision struct{ generation, version int64 }

// Revision returns that of State.
func (s *Stream[S, C]) Revision() Revision {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Revision{int64(s.generation), s.version}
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
	return s.DoWith(ctx, key, func(S) (C, error) { return command, nil })
}

// DoWith is DoOnce for a command that needs more of the stream than its state
// holds. If the stream grows before the append, the command is made again.
func (s *Stream[S, C]) DoWith(ctx context.Context, key string, command func(S) (C, error)) (S, []domain.Event, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for refusedAt := int64(-1); ; refusedAt = s.version {
		events, err := s.try(ctx, key, command)
		switch {
		case errors.Is(err, eventstore.ErrDuplicate):
			return s.state, nil, nil
		case !errors.Is(err, eventstore.ErrConflict):
			return s.state, events, err
		case s.version == refusedAt:
			// The stream has not grown, so the log was overwritten with a shorter one.
			s.fold = fold[S]{generation: s.generation}
			s.engine.folds.forget()
		}
	}
}

func (s *Stream[S, C]) try(ctx context.Context, key string, makeCommand func(S) (C, error)) ([]domain.Event, error) {
	store, err := s.catchUp(ctx)
	if err != nil {
		return nil, err
	}
	command, err := makeCommand(s.state)
	if err != nil {
		return nil, err
	}
	events, err := s.machine.Decide(s.state, command)
	if err != nil {
		return nil, err
	}
	records, err := store.Append(ctx, s.batch(ctx, key, s.version, events))
	if err != nil {
		return nil, err
	}
	if err := s.apply(records); err != nil {
		return events, err
	}
	s.engine.appended(s.scope, events, s.state)
	return events, nil
}

// Add is DoOnce for a command whose events do not depend on the state. It is
// decided as for an empty stream, and none of the stream is read.
func (s *Stream[S, C]) Add(ctx context.Context, key string, command C) error {
	var empty S
	events, err := s.machine.Decide(empty, command)
	if err != nil {
		return err
	}
	for {
		err := s.addAtEnd(ctx, key, events)
		if errors.Is(err, eventstore.ErrDuplicate) {
			return nil
		} else if !errors.Is(err, eventstore.ErrConflict) {
			return err
		}
	}
}

func (s *Stream[S, C]) addAtEnd(ctx context.Context, key string, events []domain.Event) error {
	store, err := s.engine.Store(ctx)
	if err != nil {
		return err
	}
	version, err := store.Version(ctx, s.name)
	if err == nil {
		_, err = store.Append(ctx, s.batch(ctx, key, version, events))
	}
	return err
}

func (s *Stream[S, C]) batch(ctx context.Context, key string, after int64, events []domain.Event) eventstore.Batch {
	scope := s.scope
	if len(events) > 0 {
		scope = s.engine.identify(ctx, scope, s.clones)
	}
	return eventstore.Batch{Stream: s.name, After: after, Key: key, Scope: scope, Time: s.engine.Now(), Events: events}
}

func (s *Stream[S, C]) catchUp(ctx context.Context) (*eventstore.Store, error) {
	store, err := s.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	// Nothing may be decided on events that the log no longer holds.
	if now := store.Generation(); now != s.generation {
		s.fold = fold[S]{generation: now}
	}
	if kept, ok := s.engine.folds.get(s.name).(fold[S]); ok && kept.generation == s.generation && kept.version > s.version {
		s.fold = kept
	}
	// One at a time, as a long stream's records take more memory than its state.
	for record, err := range store.Select(ctx, "WHERE stream = ? AND version > ? ORDER BY version", s.name, s.version) {
		if err == nil {
			err = s.apply([]eventstore.Record{record})
		}
		if err != nil {
			return nil, err
		}
	}
	return store, nil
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
	if len(records) > 0 && s.version >= longStream {
		s.engine.folds.put(s.name, s.fold)
	}
	return nil
}
