package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Process returns the id under which this process owns runs and attempts. It
// holds a file lock of that name until it ends, however it ends, which no
// recycled process number can imitate.
func (e *Engine) Process() (string, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.process == nil {
		lock := flock.New(filepath.Join(e.Paths.Locks(), NewID("process")))
		err := os.MkdirAll(e.Paths.Locks(), 0o700)
		if err == nil {
			err = lock.Lock()
		}
		if err != nil {
			return "", fmt.Errorf("%w; make %s writable, or set DOCKET_HOME to a folder that is", err, e.Paths.Data)
		}
		e.process = lock
	}
	return filepath.Base(e.process.Path()), nil
}

// Alive reports whether the process with that id is running. In doubt it is,
// so that nobody settles work that is still going on.
func (e *Engine) Alive(process string) bool {
	lock := flock.New(filepath.Join(e.Paths.Locks(), filepath.Base(process)), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if free {
		_ = os.Remove(lock.Path()) // only tidying: a missing file means the same
	}
	return !free && !errors.Is(err, fs.ErrNotExist)
}
