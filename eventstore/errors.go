package eventstore

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"docket/migrations"
)

var (
	// ErrConflict means that the stream has grown since the caller read it.
	ErrConflict = errors.New("the stream has changed")
	// ErrDuplicate means that an append with the same key is already in the log.
	ErrDuplicate = errors.New("already recorded")

	errMoved = errors.New("the file is no longer at its path")
)

// Error is a failure of the database, with what the user can do about it.
type Error struct {
	Op   string
	Path string
	Err  error
}

func (e *Error) Error() string {
	text := fmt.Sprintf("cannot %s the log %s: %v", e.Op, e.Path, e.Err)
	if hint := hintFor(e.Err); hint != "" {
		text += ". " + hint
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

func (s *Store) explain(op string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Op: op, Path: s.path, Err: err}
}

func hintFor(err error) string {
	code := 0
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code = failure.Code() & 0xff
	}
	switch {
	case errors.Is(err, migrations.ErrNewer):
		return "Upgrade Docket, then run `docket install`; the log is unchanged"
	case code == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		return "The file is damaged and was left as it is: restore a backup, or move it away to start a new log"
	case code == sqlite3.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		return "The disk is full: free some space and try again"
	case code == sqlite3.SQLITE_IOERR:
		return "The disk refused the operation: check its free space and quota, then try again"
	case code == sqlite3.SQLITE_READONLY, code == sqlite3.SQLITE_CANTOPEN,
		errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS), errors.Is(err, syscall.ENOTDIR):
		return "Make the file and its folder writable, or set DOCKET_HOME to a folder that is"
	case code == sqlite3.SQLITE_BUSY:
		return "Another program has held it for a minute: close that program and try again"
	}
	return ""
}
