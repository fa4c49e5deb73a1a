// Package team is the PostgreSQL store to which many machines forward their
// logs. Each log keeps its own sequence and hash chain, under its origin's name.
package team

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"docket/migrations"
)

// ErrAddress says that an address is unusable. It never quotes the address,
// in which a password could be anywhere.
var ErrAddress = errors.New("not a PostgreSQL address; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
	"with any @ / ? # % or space in the password percent-encoded, and check the files that it names")

// Store is a team store, safe for concurrent use.
type Store struct {
	db   *sql.DB
	name string
	// older is set by Check for a store of format 1, which its readers may not be allowed to migrate.
	older bool
}

// New returns the store at a postgres:// address. It does not connect yet.
func New(address string) (*Store, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	scheme = strings.ToLower(scheme)
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, ErrAddress
	}
	config, err := pgx.ParseConfig(scheme + "://" + rest)
	if err != nil || spillsPassword(rest) {
		return nil, ErrAddress
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	// Named prepared statements get lost behind a pooler that hands out a connection for each transaction.
	if config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	name := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + config.Database
	return &Store{db: stdlib.OpenDB(*config), name: name}, nil
}

// spillsPassword reports whether an unescaped character ends the user
// information early, so that part of a password would pass for a host or database.
func spillsPassword(rest string) bool {
	user := rest[:max(strings.LastIndex(rest, "@"), 0)]
	return strings.ContainsAny(user, "@/?#")
}

// String names the server and database, and never the user or password.
func (s *Store) String() string { return s.name }

// DB returns the database for queries.
func (s *Store) DB() *sql.DB { return s.db }

// Close closes the connections.
func (s *Store) Close() error { return s.db.Close() }

// Migrate creates or upgrades the tables.
func (s *Store) Migrate(ctx context.Context) error {
	err := s.ready(ctx, migrations.Postgres)
	if err == nil && s.older {
		s.older = false
	}
	return err
}

// Check makes sure that the store can be read, and changes nothing.
func (s *Store) Check(ctx context.Context) error {
	err := s.ready(ctx, migrations.CheckPostgres)
	s.older = errors.Is(err, migrations.ErrOlder)
	if s.older {
		return nil
	}
	return err
}

// Events returns the SQL for a table with eventstore.Columns, origin and terms.
func (s *Store) Events() string {
	if s.older {
		return "(SELECT *, '' AS remotes, '' AS agent, '' AS model, '' AS git_user, '' AS login FROM docket_events) AS docket_events"
	}
	return "docket_events"
}

func (s *Store) ready(ctx context.Context, schema func(context.Context, *sql.DB) error) error {
	err := s.db.PingContext(ctx)
	if err == nil {
		err = schema(ctx, s.db)
	}
	if err != nil {
		return fmt.Errorf("cannot use the team store %s: %w", s, explain(err))
	}
	return nil
}

// transact commits what change does, unless it fails.
func (s *Store) transact(ctx context.Context, options *sql.TxOptions, change func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, options)
	if err != nil {
		return explain(err)
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // the first error is the one that matters
		return explain(err)
	}
	return explain(tx.Commit())
}

// ErrName means that the name is retired, or is not the caller's to use.
var ErrName = errors.New("the team store refuses")

var errDenied = errors.New("the store's owner upgrades it and lets a role forward with `docket team setup`")

func explain(err error) error {
	failure, _ := errors.AsType[*pgconn.PgError](err)
	switch {
	case failure == nil:
	case failure.Code == "DK001":
		return fmt.Errorf("%w: %s", ErrName, failure.Message)
	case failure.Code == "42501":
		return fmt.Errorf("%s; %w", failure.Message, errDenied)
	}
	return err
}
