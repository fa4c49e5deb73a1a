package forge

import (
	"errors"
	"time"
)

// The kinds of failure that callers act on. Test for them with errors.Is.
var (
	// ErrAuth means that the login is missing, has expired or lacks a scope.
	ErrAuth = errors.New("not logged in")
	// ErrNotFound means that the thing is absent, or hidden from this login.
	ErrNotFound = errors.New("not found")
	// ErrRateLimited means that nothing was done. RetryAfter says how long to wait.
	ErrRateLimited = errors.New("rate limited")
	// ErrDuplicate means that a request for the same branches is open.
	ErrDuplicate = errors.New("request already exists")
	// ErrHeadMoved means that the request's head is not the one given.
	ErrHeadMoved = errors.New("head has moved")
	// ErrRefused means that the forge said no and did nothing.
	ErrRefused = errors.New("refused")
	// ErrTransient means that nothing was done and that a later try may work.
	ErrTransient = errors.New("temporarily unavailable")
	// ErrUnknownOutcome means that a write may have taken effect: look before
	// trying it again.
	ErrUnknownOutcome = errors.New("outcome unknown")
)

// Error is a failed call. Its text is one inert line that holds no credential.
type Error struct {
	// Kind is one of this package's Err values.
	Kind error
	Host string
	// Status is the HTTP status of the reply, or 0 if there was none.
	Status int
	// Reason is the cause, in the forge's own words where it gave any.
	Reason string
	// Hint is the next step for a user, if there is one.
	Hint string
	// Wait is how long the forge asked to be left alone.
	Wait time.Duration
}

func (e *Error) Error() string {
	text := e.Host + ": " + e.Kind.Error() + ": " + e.Reason
	if e.Hint != "" {
		text += ". " + e.Hint
	}
	return text
}

// Unwrap returns the kind.
func (e *Error) Unwrap() error { return e.Kind }

// RetryAfter returns how long the forge asked to be left alone, or 0.
func RetryAfter(err error) time.Duration {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Wait
	}
	return 0
}
