// Package eventstore keeps Docket's log: an append-only, hash-chained table in
// one SQLite file that any number of processes may share.
package eventstore

import (
	"context"
	"database/sql"
	"os"
	"sync"
	"sync/atomic"

	"docket/domain/secret"
)

// Store is an open log, safe for concurrent use. An append that has returned
// is on disk, in the file that is at the path. Secrets are taken out of free
// text before anything is written.
type Store struct {
	// OnLoss, if set before first use, hears of each recovery. It must not use the store.
	OnLoss func(Loss)

	path    string
	secrets *secret.Detector
	file    atomic.Pointer[file]
	// edition is the last that this process has seen, and amendments counts its changes.
	edition, amendments atomic.Int64

	// turn is held by the goroutine that is writing, and guards closed.
	turn   chan struct{}
	closed bool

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
	s := &Store{path: path, secrets: secrets, turn: make(chan struct{}, 1), changed: make(chan struct{})}
	f, err := openFile(ctx, path)
	if err != nil {
		return nil, s.explain("open", err)
	}
	s.file.Store(f)
	s.noteAmendments(ctx)
	return s, nil
}

// Close waits for a write in progress and closes the database.
func (s *Store) Close() error {
	return s.inTurn(context.Background(), func() error {
		s.closed = true
		return s.file.Load().close()
	})
}

// Path returns the database file's name.
func (s *Store) Path() string { return s.path }

// DB returns the database for queries, until the next Loss. Writes go through Append or Update.
func (s *Store) DB() *sql.DB { return s.file.Load().readers }

// Update runs change in a write transaction, for tables derived from the log.
// Every process's appends wait for it, so it must be short.
func (s *Store) Update(ctx context.Context, change func(*sql.Tx) error) error {
	if err := s.Recover(ctx); err != nil {
		return err
	}
	return s.inTurn(ctx, func() error {
		tx, err := s.DB().BeginTx(ctx, nil)
		if err != nil {
			return s.explain("update", err)
		}
		if err := change(tx); err != nil {
			_ = tx.Rollback() // the first error is the one that matters
			return s.explain("update", err)
		}
		return s.explain("update", tx.Commit())
	})
}

func (s *Store) inTurn(ctx context.Context, work func() error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Changed returns a channel that closes at this process's next append.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}
