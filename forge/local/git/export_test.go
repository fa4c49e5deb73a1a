package git

import (
	"testing"
	"time"
)

// Impatient shortens the waits for other processes, in a test that is not parallel.
func Impatient(t *testing.T) {
	usual := patience
	patience = 50 * time.Millisecond
	t.Cleanup(func() { patience = usual })
}
