// Package lock is Docket's one kind of lock between processes: flock(2) on a
// file that exists only while it is needed. The system releases a lock however
// its holder ends.
//
// Two rules make it safe to delete the files. A lock counts only once the file
// is seen to be still at its path, and a file is deleted only under an
// exclusive lock that counts.
package lock

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// pause spaces the tries of Wait.
const pause = 10 * time.Millisecond

// Lock is one claim on a path. Claims exclude each other within a process too.
type Lock struct {
	path string
	mode int

	mu   sync.Mutex
	file *os.File
}

// Exclusive returns a claim, not yet taken, that allows no other.
func Exclusive(path string) *Lock { return &Lock{path: path, mode: syscall.LOCK_EX} }

// Shared returns a claim, not yet taken, that allows other shared ones.
func Shared(path string) *Lock { return &Lock{path: path, mode: syscall.LOCK_SH} }

// Path returns the file's name.
func (l *Lock) Path() string { return l.path }

// File returns the locked file, or nil. A child that inherits it keeps the lock if this process dies.
func (l *Lock) File() *os.File {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file
}

// Try takes the lock if it is free, and reports whether it is held. A holder
// may call it again, to take the lock anew if the user has deleted its file.
func (l *Lock) Try() (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.file == nil || !atItsPath(l.file) {
		l.close()
		file, err := create(l.path)
		if err != nil {
			return false, err
		}
		if taken, err := take(file, l.mode); !taken {
			return false, errors.Join(err, file.Close())
		}
		l.file = file
	}
	return true, nil
}

// Wait takes the lock as soon as it is free, unless ctx ends first.
func (l *Lock) Wait(ctx context.Context) error {
	for ctx.Err() == nil {
		if held, err := l.Try(); held || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return ctx.Err()
}

// Release gives the lock up, if it is held. The last holder deletes the file.
func (l *Lock) Release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil {
		deleteIfAlone(l.file)
	}
	l.close()
}

// Leave gives the lock up and keeps the file, for what has been written in it.
func (l *Lock) Leave() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.close()
}

// Held reports whether anyone holds a claim like this one. In doubt someone does.
func (l *Lock) Held() bool {
	file, err := os.Open(l.path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer drop(file)
	// The weakest lock that such a claim excludes, so that those who ask rarely see each other.
	probe := syscall.LOCK_SH
	if l.mode == syscall.LOCK_SH {
		probe = syscall.LOCK_EX
	}
	free, _ := take(file, probe)
	return !free && atItsPath(file)
}

// Sweep deletes the files in dir that nobody holds: the empty ones, which
// killed processes left, and those last written longer ago than keep.
func Sweep(dir string, keep time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && info.Mode().IsRegular() && (info.Size() == 0 || time.Since(info.ModTime()) > keep) {
			Discard(filepath.Join(dir, entry.Name()))
		}
	}
}

// Discard deletes a lock's file, unless someone holds it.
func Discard(path string) {
	if file, err := os.OpenFile(path, os.O_RDWR, 0); err == nil {
		defer drop(file)
		deleteIfAlone(file)
	}
}

func (l *Lock) close() {
	if l.file != nil {
		drop(l.file)
		l.file = nil
	}
}

// drop unlocks the file itself, as closing it is not enough: a child that is just
// being started has a copy of it.
func drop(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) // it may hold no lock
	_ = file.Close()                                   // no write is buffered
}

func create(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
}

func take(file *os.File, mode int) (bool, error) {
	err := syscall.Flock(int(file.Fd()), mode|syscall.LOCK_NB)
	if err == nil || errors.Is(err, syscall.EWOULDBLOCK) {
		return err == nil, nil
	}
	return false, &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
}

func atItsPath(file *os.File) bool {
	held, _ := file.Stat()
	current, _ := os.Stat(file.Name())
	return os.SameFile(held, current)
}

func deleteIfAlone(file *os.File) {
	if alone, _ := take(file, syscall.LOCK_EX); alone && atItsPath(file) {
		_ = os.Remove(file.Name()) // a file that stays misleads nobody
	}
}
