package eventstore

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	_ "modernc.org/sqlite" // registers the driver

	"docket/eventstore/lock"
	"docket/migrations"
)

// journals are the suffixes of the files that SQLite keeps beside a database.
var journals = []string{"-wal", "-shm"}

// file is one opening of the database.
type file struct {
	path    string
	readers *sql.DB
	writer  *writer
	// edition asks what Edition does.
	edition *sql.Stmt
	// parts identifies, by suffix, the files that were opened.
	parts      map[string]inode
	generation int
}

func openFile(ctx context.Context, path string) (_ *file, err error) {
	f := &file{path: path, parts: map[string]inode{}}
	if f.parts[""], err = ensureFile(ctx, path); err != nil {
		return nil, err
	}
	if f.readers, err = sql.Open("sqlite", dataSource(path)); err != nil {
		return nil, err
	}
	if err = f.migrate(ctx); err == nil {
		f.edition, err = f.readers.PrepareContext(ctx, lastAmendment)
	}
	if err == nil {
		f.writer, err = newWriter(ctx, f.readers)
	}
	if err != nil {
		return nil, errors.Join(err, f.readers.Close())
	}
	for _, suffix := range journals {
		if f.parts[suffix], err = inodeAt(path + suffix); err != nil {
			return nil, errors.Join(err, f.close())
		}
	}
	return f, nil
}

const busyTimeout = "busy_timeout(60000)"

// dataSource lets the write-ahead log reach 16 MB between checkpoints. SQLite
// may not create the file: it would in place of one that was just deleted.
// Without fullfsync, macOS leaves a commit in the drive's cache.
func dataSource(path string) string {
	options := url.Values{
		"_pragma": {busyTimeout, "synchronous(FULL)", "fullfsync(1)", "wal_autocheckpoint(8000)"}, "_txlock": {"immediate"}, "mode": {"rw"},
	}
	return (&url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: options.Encode()}).String()
}

// ensureFile makes the file with the mode that its journals then inherit. It
// never opens an existing file: closing that would drop the locks of this
// process's other connections.
func ensureFile(ctx context.Context, path string) (inode, error) {
	if found, err := inodeAt(path); !errors.Is(err, fs.ErrNotExist) {
		return found, err
	}
	// A folder that holds other things is not ours to close off.
	if entries, err := os.ReadDir(filepath.Dir(path)); err == nil && len(entries) == 0 {
		_ = os.Chmod(filepath.Dir(path), 0o700) // the file is private anyway
	}
	err := alone(ctx, path, func() error {
		if !missing(path) {
			return nil
		}
		// Those of a deleted log, which a running process may still be using.
		if err := removeJournals(path); err != nil {
			return err
		}
		return os.WriteFile(path, nil, 0o600)
	})
	if err != nil {
		return inode{}, err
	}
	return inodeAt(path)
}

func (f *file) migrate(ctx context.Context) error {
	// A copy made with VACUUM INTO is current, but has lost its journal mode.
	var mode string
	if f.readers.QueryRowContext(ctx, "PRAGMA journal_mode").Scan(&mode) == nil && mode == "wal" && migrations.SQLiteIsCurrent(ctx, f.readers) {
		return nil
	}
	return alone(ctx, f.path, func() error {
		// A commit writes a whole index page for each stream that it touches, so pages are small.
		if _, err := f.readers.ExecContext(ctx, "PRAGMA page_size = 2048; PRAGMA journal_mode = WAL"); err != nil {
			return err
		}
		return migrations.SQLite(ctx, f.readers)
	})
}

func (f *file) close() error { return errors.Join(f.writer.close(), f.readers.Close()) }

// inPlace reports whether other processes would find what is written here.
func (f *file) inPlace() bool { return f.has("") && !slices.ContainsFunc(journals, f.lacks) }

// has reports whether the part is at its path. In doubt it is.
func (f *file) has(suffix string) bool {
	current, err := inodeAt(f.path + suffix)
	if err != nil {
		return errors.Is(err, fs.ErrPermission)
	}
	return current == f.parts[suffix]
}

func (f *file) lacks(suffix string) bool { return !f.has(suffix) }

// alone runs work while no other process creates, migrates or restores the log.
func alone(ctx context.Context, path string, work func() error) error {
	turn := lock.Exclusive(path + ".lock")
	if err := turn.Wait(ctx); err != nil {
		return err
	}
	defer turn.Release()
	return work()
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func removeJournals(path string) error {
	for _, suffix := range journals {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
