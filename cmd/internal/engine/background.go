package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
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
			e.Log().Error("work in the background failed, and will be tried again", "error", err)
			report(err)
		}
		if err != nil {
			wait, appended = Heartbeat, nil // a failed append counts as a change
		}
		timer := e.Clock.NewTimer(min(wait, Heartbeat))
		select {
		case <-appended:
		case <-timer.Chan():
		case <-ctx.Done():
		}
		timer.Stop()
	}
}

func (e *Engine) stepOnce(ctx context.Context, step func(context.Context) (time.Duration, error)) (wait time.Duration, _ <-chan struct{}, err error) {
	defer Recover("work in the background", &err)
	select {
	case <-e.opened:
	default:
		if !e.HasLog() {
			return Heartbeat, e.opened, nil
		}
	}
	store, err := e.Store(ctx)
	if err != nil {
		return 0, nil, err
	}
	appended := store.Changed()
	wait, err = step(ctx)
	return wait, appended, err
}

// Recover turns a panic into an error that says what it stopped and where. Defer it.
func Recover(what string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a bug in Docket stopped %s: %v, in %s. Run /reload if it does not go on, and please report this", what, cause, culprit())
	}
}

// culprit names the function that is panicking.
func culprit() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		if frame, more := frames.Next(); !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return frame.Function
		}
	}
}

// LockFor returns the file lock, not yet taken, that all processes use for a
// purpose and a subject. The subject may be any text.
func (e *Engine) LockFor(purpose, subject string, options ...flock.Option) (*flock.Flock, error) {
	name := fmt.Sprintf("%s-%.12x", purpose, sha256.Sum256([]byte(subject)))
	return flock.New(filepath.Join(e.Paths.Locks(), name), options...), os.MkdirAll(e.Paths.Locks(), 0o700)
}

// From returns a copy of the stream, as far as it has been read, that marks
// its events with another scope.
func (s *Stream[S, C]) From(scope eventstore.Scope) *Stream[S, C] {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Stream[S, C]{engine: s.engine, machine: s.machine, name: s.name, scope: scope, state: s.state, version: s.version}
}
