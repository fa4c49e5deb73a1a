// Package migrations holds the database schemas and brings a database up to date.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// ErrNewer means that a later release of Docket has migrated the database.
var ErrNewer = errors.New("the database was written by a newer Docket")

// ErrOlder means that a team store has yet to be migrated.
var ErrOlder = errors.New("its tables are out of date; its owner upgrades them with `docket team setup`")

//go:embed sqlite/*.sql
var sqliteFiles embed.FS

//go:embed postgres/*.sql
var postgresFiles embed.FS

// postgresVersions keeps Docket's migrations apart from those of any other
// program that shares the database.
const postgresVersions = "docket_versions"

// SQLiteIsCurrent reports, without writing or locking, whether db has exactly
// this release's schema.
func SQLiteIsCurrent(ctx context.Context, db *sql.DB) bool {
	files, _ := sqliteFiles.ReadDir("sqlite")
	var version int
	err := db.QueryRowContext(ctx, "SELECT max(version_id) FROM "+goose.DefaultTablename).Scan(&version)
	return err == nil && version == len(files)
}

// SQLite migrates a local log. goose has no lock for SQLite, so the caller
// must keep other processes out.
func SQLite(ctx context.Context, db *sql.DB) error {
	return up(ctx, db, goose.DialectSQLite3, sqliteFiles, "sqlite")
}

// Postgres migrates a team store, which many machines may try at once. It takes
// no lock, since a pooler would leave one held. Each migration is a transaction
// that cannot succeed twice, so whoever loses a race only has to look again.
func Postgres(ctx context.Context, db *sql.DB) (err error) {
	files, _ := postgresFiles.ReadDir("postgres")
	for range len(files) + 2 {
		if CheckPostgres(ctx, db) == nil {
			return nil
		}
		err = up(ctx, db, goose.DialectPostgres, postgresFiles, "postgres", goose.WithTableName(postgresVersions))
		if err == nil || errors.Is(err, ErrNewer) {
			break
		}
	}
	return err
}

// CheckPostgres says, without writing, why db lacks this release's schema.
func CheckPostgres(ctx context.Context, db *sql.DB) error {
	files, _ := postgresFiles.ReadDir("postgres")
	var version int
	err := db.QueryRowContext(ctx, "SELECT max(version_id) FROM "+postgresVersions).Scan(&version)
	switch {
	case err != nil:
		return fmt.Errorf("it holds no log that this user can read; `docket team setup` creates one: %w", err)
	case version > len(files):
		return ErrNewer
	case version < len(files):
		return ErrOlder
	}
	return nil
}

func up(ctx context.Context, db *sql.DB, dialect goose.Dialect, files fs.FS, dir string, options ...goose.ProviderOption) error {
	scripts, err := fs.Sub(files, dir)
	if err != nil {
		return err
	}
	// The provider is never closed, because that would close db.
	provider, err := goose.NewProvider(dialect, db, scripts, append(options, goose.WithDisableGlobalRegistry(true))...)
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > latest {
		return fmt.Errorf("%w (its format is %d, this one reads up to %d)", ErrNewer, current, latest)
	}
	_, err = provider.Up(ctx)
	return err
}
