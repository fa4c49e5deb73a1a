// Package journalstore keeps the journal's steps and the contents that they name,
// in a folder that only its owner can read. Any number of processes may use it at
// once: a file appears whole, by a rename, and never changes. If the folder is
// deleted, the store starts anew.
package journalstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"docket/eventstore/lock"
)

// Store is one such folder, which need not exist yet.
type Store struct {
	dir string
	// decoded holds steps by the names of their files.
	decoded sync.Map
	// blank is the file of a note that is done.
	blank atomic.Pointer[lock.Lock]
}

// At returns the store in dir.
func At(dir string) *Store { return &Store{dir: dir} }

// IsIn reports whether the store lies inside a folder.
func (s *Store) IsIn(folder string) bool { return strings.HasPrefix(s.dir+"/", folder+"/") }

// Error says that the store cannot be written.
type Error struct {
	Dir   string
	Cause error
}

func (e *Error) Error() string {
	return fmt.Sprintf("the journal cannot save anything (%v); make room in %s, or make it writable", e.Cause, e.Dir)
}

func (e *Error) Unwrap() error { return e.Cause }

func (s *Store) failure(err error) error {
	if err == nil {
		return nil
	}
	return &Error{Dir: s.dir, Cause: err}
}

func (s *Store) path(names ...string) string {
	return filepath.Join(append([]string{s.dir}, names...)...)
}

// Hold keeps Prune from deleting anything until release is called. For as long as
// the edition stays the same, the store still has all that it was given.
func (s *Store) Hold(ctx context.Context) (edition string, release func(), err error) {
	use := lock.Shared(s.path("in-use"))
	if err := use.Wait(ctx); err != nil {
		return "", nil, s.failure(err)
	}
	release = use.Leave
	content, err := os.ReadFile(s.path("edition"))
	if errors.Is(err, fs.ErrNotExist) {
		content = []byte(rand.Text())
		err = s.write(s.path("edition"), content)
	}
	if err != nil {
		release()
	}
	return string(content), release, s.failure(err)
}

// TakeTurn waits until no other process is undoing, and keeps them waiting until done is called.
func (s *Store) TakeTurn(ctx context.Context) (done func(), err error) {
	turn := lock.Exclusive(s.path("turn"))
	return turn.Release, s.failure(turn.Wait(ctx))
}

// inFolder does something with a file, after making its folder if that is missing.
func inFolder(file string, do func() error) error {
	err := do()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return do()
}

func (s *Store) temporary() (file *os.File, err error) {
	err = inFolder(s.path("tmp", "new"), func() error {
		file, err = os.CreateTemp(s.path("tmp"), "")
		return err
	})
	return file, err
}

// Scratch returns a new private folder, which the caller removes.
func (s *Store) Scratch() (dir string, err error) {
	err = inFolder(s.path("tmp", "new"), func() error {
		dir, err = os.MkdirTemp(s.path("tmp"), "")
		return err
	})
	return dir, s.failure(err)
}

// create fills a new file, and moves it to the path that fill returns.
func (s *Store) create(fill func(io.Writer) (path string, err error)) error {
	file, err := s.temporary()
	if err != nil {
		return err
	}
	path, err := fill(file)
	if err = errors.Join(err, file.Close()); err == nil {
		err = inFolder(path, func() error { return os.Rename(file.Name(), path) })
	}
	if err != nil {
		_ = os.Remove(file.Name()) // Prune gets what is left.
	}
	return err
}

func (s *Store) write(path string, content []byte) error {
	return s.create(func(out io.Writer) (string, error) {
		_, err := out.Write(content)
		return path, err
	})
}
