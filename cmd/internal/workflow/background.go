package workflow

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"docket/eventstore"
)

// Heartbeat bounds how late background work sees another process's events.
const Heartbeat = time.Second

// Repeat runs step until ctx ends: again after the wait that it returns, after
// a Heartbeat, or when this process appends, whichever is first. It never
// creates the log, and waits for one. An error is reported once for as long as
// it lasts, and does not end the work.
func (e *Engine) Repeat(ctx context.Context, report func(error), step func(context.Context) (wait time.Duration, err error)) {
	for reported := ""; ctx.Err() == nil; {
		wait, appended, err := e.stepOnce(ctx, step)
		if err == nil {
			reported = ""
		} else if ctx.Err() == nil && err.Error() != reported {
			reported = err.Error()
			report(err)
		}
		select {
		case <-appended:
		case <-time.After(min(wait, Heartbeat)):
		case <-ctx.Done():
		}
	}
}

func (e *Engine) stepOnce(ctx context.Context, step func(context.Context) (time.Duration, error)) (time.Duration, <-chan struct{}, error) {
	if !e.HasLog() {
		return Heartbeat, nil, nil
	}
	store, err := e.Store(ctx)
	if err != nil {
		return Heartbeat, nil, err
	}
	appended := store.Changed()
	wait, err := step(ctx)
	if err != nil {
		return Heartbeat, nil, err // a failed append counts as a change
	}
	return wait, appended, nil
}

// LockFor returns the file lock, not yet taken, that all processes use for a
// purpose and a subject. The subject may be any text.
func (e *Engine) LockFor(purpose, subject string, options ...flock.Option) (*flock.Flock, error) {
	name := fmt.Sprintf("%s-%.12x", purpose, sha256.Sum256([]byte(subject)))
	return flock.New(filepath.Join(e.Paths.Locks(), name), options...), os.MkdirAll(e.Paths.Locks(), 0o700)
}

// From returns a copy of the stream, as far as it has been read, that marks
// its events with another origin.
func (s *Stream[S, C]) From(origin eventstore.Origin) *Stream[S, C] {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Stream[S, C]{engine: s.engine, machine: s.machine, name: s.name, origin: origin, state: s.state, version: s.version}
}
