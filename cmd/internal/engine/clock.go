package engine

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Now is the time on the engine's clock.
func (e *Engine) Now() time.Time { return e.Clock.Now() }

// Sleep waits on the engine's clock, or returns ctx's error if that ends first.
func (e *Engine) Sleep(ctx context.Context, wait time.Duration) error {
	timer := e.Clock.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-timer.Chan():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Backoff is a wait that doubles with each failure in a row.
type Backoff struct{ First, Longest time.Duration }

// After returns the wait after that many failures. It takes a count because
// some counts are shared between processes.
func (b Backoff) After(failures int) (wait time.Duration) {
	waits := backoff.ExponentialBackOff{InitialInterval: min(b.First, b.Longest), MaxInterval: b.Longest, Multiplier: 2}
	for ; failures > 0 && wait < b.Longest; failures-- {
		wait = waits.NextBackOff()
	}
	return wait
}

// Retry calls try until it is done, backing off in between, for up to three
// seconds. It returns the last try's error.
func (e *Engine) Retry(ctx context.Context, try func() (done bool, err error)) error {
	const tries = 5
	waits := Backoff{First: 200 * time.Millisecond, Longest: 2 * time.Second}
	for n := 1; ; n++ {
		if done, err := try(); done || n == tries {
			return err
		}
		if err := e.Sleep(ctx, waits.After(n)); err != nil {
			return err
		}
	}
}
