// Package eventstore keeps Docket's log: an append-only, hash-chained table in
// one SQLite file that any number of processes may share.
package eventstore

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // registers the driver

	"docket/domain/secret"
	"docket/migrations"
)

// Store is an open log, safe for concurrent use. An append that has returned
// is on disk. Secrets are taken out of free text before anything is written.
type Store struct {
	path    string
	readers *sql.DB
	writer  *writer
	secrets *secret.Detector

	mu      sync.Mutex
	queue   []*pending
	changed chan struct{}
}

// Open opens the log at path, creating or migrating it as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	return OpenWith(ctx, path, secret.New(os.Environ()))
}

// OpenWith is Open with a detector that may learn more secrets than the environment's.
func OpenWith(ctx context.Context, path string, secrets *secret.Detector) (*Store, error) {
	s := &Store{path: path, secrets: secrets, changed: make(chan struct{})}
	if err := s.open(ctx); err != nil {
		return nil, s.explain("open", err)
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) (err error) {
	if err := createPrivate(s.path); err != nil {
		return err
	}
	if s.readers, err = sql.Open("sqlite", dataSource(s.path)); err != nil {
		return err
	}
	if err = s.migrate(ctx); err == nil {
		s.writer, err = newWriter(ctx, s.readers)
	}
	if err != nil {
		return errors.Join(err, s.readers.Close())
	}
	return nil
}

// dataSource lets the write-ahead log reach 16 MB between checkpoints.
func dataSource(path string) string {
	options := url.Values{"_pragma": {"busy_timeout(60000)", "synchronous(FULL)", "wal_autocheckpoint(8000)"}, "_txlock": {"immediate"}}
	return (&url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: options.Encode()}).String()
}

// createPrivate makes the file before SQLite can, with the mode that its
// journals then inherit. It never opens an existing file: closing that would
// drop the locks of this process's other connections.
func createPrivate(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	// A folder that holds other things is not ours to close off.
	if entries, _ := os.ReadDir(dir); len(entries) == 1 {
		err = os.Chmod(dir, 0o700)
	}
	return errors.Join(err, file.Close())
}

func (s *Store) migrate(ctx context.Context) error {
	// A copy made with VACUUM INTO is current, but has lost its journal mode.
	var mode string
	if s.readers.QueryRowContext(ctx, "PRAGMA journal_mode").Scan(&mode) == nil && mode == "wal" && migrations.SQLiteIsCurrent(ctx, s.readers) {
		return nil
	}
	lock := flock.New(s.path + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	// A commit writes a whole index page for each stream that it touches, so pages are small.
	if _, err := s.readers.ExecContext(ctx, "PRAGMA page_size = 2048; PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return migrations.SQLite(ctx, s.readers)
}

// Close waits for a write in progress and closes the database.
func (s *Store) Close() error {
	return errors.Join(s.writer.close(), s.readers.Close())
}

// Path returns the database file's name.
func (s *Store) Path() string { return s.path }

// DB returns the database for queries. Writes go through Append or Update.
func (s *Store) DB() *sql.DB { return s.readers }

// Update runs change in a write transaction, for tables derived from the log.
// Every process's appends wait for it, so it must be short.
func (s *Store) Update(ctx context.Context, change func(*sql.Tx) error) error {
	select {
	case s.writer.turn <- struct{}{}:
		defer func() { <-s.writer.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	tx, err := s.readers.BeginTx(ctx, nil)
	if err != nil {
		return s.explain("update", err)
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // the first error is the one that matters
		return s.explain("update", err)
	}
	return s.explain("update", tx.Commit())
}

// Changed returns a channel that closes at this process's next append.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}
