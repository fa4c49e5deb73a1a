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
	"github.com/jackc/pgx/v5/stdlib"

	"docket/eventstore"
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
	return s.ready(ctx, migrations.Postgres)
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
		return fmt.Errorf("cannot use the team store %s: %w", s, err)
	}
	return nil
}

// Head is the end of an origin's chain.
type Head struct {
	eventstore.Chain
	// Problem is what Flag was last told, unless the origin has appended since.
	Problem string
}

// Heads returns the head of each origin.
func (s *Store) Heads(ctx context.Context) (map[string]Head, error) {
	heads := map[string]Head{}
	_, err := eventstore.Collect(eventstore.Rows(ctx, s.db, func(rows *sql.Rows) (origin string, err error) {
		var head Head
		err = rows.Scan(&origin, &head.Seq, &head.Hash, &head.Problem)
		heads[origin] = head
		return origin, err
	}, "SELECT origin, seq, hash, problem FROM docket_origins"))
	return heads, err
}

// Flag tells the whole team that an origin's own log is broken.
func (s *Store) Flag(ctx context.Context, origin string, broken *eventstore.BrokenChain) error {
	_, err := s.db.ExecContext(ctx, `INSERT INTO docket_origins VALUES ($1, 0, '', $2)
		ON CONFLICT (origin) DO UPDATE SET problem = excluded.problem`, origin, broken.Error())
	return err
}

// Append adds the records that the store lacks to an origin's chain, with the
// terms that each is found by. If they do not continue that chain it adds none,
// and returns an *eventstore.BrokenChain.
func (s *Store) Append(ctx context.Context, origin string, records []eventstore.Record, terms [][]string) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(driver any) error {
		return pgx.BeginFunc(ctx, driver.(*stdlib.Conn).Conn(), func(tx pgx.Tx) error {
			return extend(ctx, tx, origin, records, terms)
		})
	})
}

func extend(ctx context.Context, tx pgx.Tx, origin string, records []eventstore.Record, terms [][]string) error {
	var chain eventstore.Chain
	err := tx.QueryRow(ctx, `INSERT INTO docket_origins VALUES ($1, 0, '')
		ON CONFLICT (origin) DO UPDATE SET origin = excluded.origin RETURNING seq, hash`, origin).Scan(&chain.Seq, &chain.Hash)
	if err != nil {
		return err
	}
	var rows [][]any
	for i, r := range records {
		if r.Seq < chain.Seq || r.Seq == chain.Seq && r.Hash == chain.Hash {
			continue
		} else if err := chain.Extend(r); err != nil {
			return err
		}
		rows = append(rows, append(r.Values(), origin, terms[i]))
	}
	columns := strings.Split(eventstore.Columns+", origin, terms", ", ")
	if _, err := tx.CopyFrom(ctx, pgx.Identifier{"docket_events"}, columns, pgx.CopyFromRows(rows)); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, "UPDATE docket_origins SET seq = $2, hash = $3, problem = '' WHERE origin = $1", origin, chain.Seq, chain.Hash)
	return err
}
