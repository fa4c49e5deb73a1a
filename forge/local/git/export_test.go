package git

import (
	"testing"
	"time"
)

// Impatient shortens the waits for other processes, in a test that is not parallel.
func Impatient(t *testing.T) {
	t.Setenv("IMPATIENT", "1") // This refuses a parallel test.
	usualPatience, usualGrace := patience, grace
	patience, grace = 50*time.Millisecond, 200*time.Millisecond
	t.Cleanup(func() { patience, grace = usualPatience, usualGrace })
}

// WhileWaiting calls do whenever another process is waited for, in a test that is not parallel.
func WhileWaiting(t *testing.T, do func()) {
	usual := nextLook
	nextLook = func() <-chan time.Time { do(); return usual() }
	t.Cleanup(func() { nextLook = usual })
}

// AfterEachLook calls do between the looks for saves during hooks, in a test that is not parallel.
func AfterEachLook(t *testing.T, do func()) {
	usual := restAfter
	restAfter = func(time.Duration) time.Duration { do(); return time.Millisecond }
	t.Cleanup(func() { restAfter = usual })
}
