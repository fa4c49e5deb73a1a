package engine

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"
)

// Heartbeat bounds how late background work sees another process's events.
const Heartbeat = time.Second

// Repeat runs step until ctx ends: again after the wait that it returns, after
// a Heartbeat, or when this process appends, whichever is first. It never
// creates the log, and waits for one. An error is reported once for as long as
// it lasts, and does not end the work.
func (e *Engine) Repeat(ctx context.Context, report func(error), step func(context.Context) (wait time.Duration, err error)) {
	e.repeat(ctx, nil, report, step)
}

func (e *Engine) repeat(ctx context.Context, wake <-chan struct{}, report func(error), step func(context.Context) (time.Duration, error)) {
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
		case <-wake:
		case <-timer.Chan():
		case <-ctx.Done():
		}
		timer.Stop()
	}
}

func (e *Engine) stepOnce(ctx context.Context, step func(context.Context) (time.Duration, error)) (wait time.Duration, _ <-chan struct{}, err error) {
	defer Recover("work in the background", &err)
	if !e.HasLog() {
		return Heartbeat, e.opened, nil
	}
	store, err := e.Store(ctx)
	if err != nil {
		return 0, nil, err
	}
	e.sweepLocks()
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
