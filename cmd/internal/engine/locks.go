package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"time"

	"docket/eventstore/lock"
)

// keepWritten is how long a lock file outlives the last thing written in it.
const keepWritten = time.Hour

// LockPath returns the file that all processes lock for a purpose and a
// subject. The subject may be any text.
func (e *Engine) LockPath(purpose, subject string) string {
	return filepath.Join(e.Paths.Locks(), fmt.Sprintf("%s-%.12x", purpose, sha256.Sum256([]byte(subject))))
}

// sweepLocks deletes the files that are of no more use: at its first call, and then now and then.
func (e *Engine) sweepLocks() {
	period := e.Now().Truncate(keepWritten).Unix()
	if e.swept.Swap(period) != period {
		lock.Sweep(e.Paths.Locks(), keepWritten)
	}
}

// Process returns the id under which this process owns runs and attempts. It
// holds a file lock of that name until it ends, however it ends, which no
// recycled process number can imitate.
func (e *Engine) Process() (string, error) {
	e.process.CompareAndSwap(nil, lock.Exclusive(filepath.Join(e.Paths.Locks(), NewID("process"))))
	own := e.process.Load()
	// Others hold it only for the moment that it takes to look at it.
	if err := own.Wait(context.Background()); err != nil {
		return "", fmt.Errorf("%w; make %s writable, or set DOCKET_HOME to a folder that is", err, e.Paths.Data)
	}
	return filepath.Base(own.Path()), nil
}

// Alive reports whether the process with that id is running. In doubt it is,
// so that nobody settles work that is still going on.
func (e *Engine) Alive(process string) bool {
	return process != "" && lock.Exclusive(filepath.Join(e.Paths.Locks(), filepath.Base(process))).Held()
}

// stayAlive takes the process's lock anew if its file has been deleted.
func (e *Engine) stayAlive() {
	if own := e.process.Load(); own != nil {
		_, _ = own.Try() // Process says why not, when it matters
	}
}
