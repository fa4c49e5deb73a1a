package team

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// ErrNotOwner means that the address names a role that does not own the tables.
var ErrNotOwner = errors.New("only the team store's owner can do that; give an address with the owner's role")

// RequireOwner returns ErrNotOwner, unless the caller is the owner.
func (s *Store) RequireOwner(ctx context.Context) error {
	var owns bool
	err := s.db.QueryRowContext(ctx, "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = 'docket_events'::regclass").Scan(&owns)
	if err == nil && !owns {
		return ErrNotOwner
	}
	return explain(err)
}

// canRewrite is true of the role r if it has more than a forwarder's rights.
const canRewrite = `EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_database d ON datname = current_database()
	WHERE c.oid IN ('docket_events'::regclass, 'docket_origins'::regclass) AND (has_table_privilege(r.oid, c.oid, 'INSERT, UPDATE, DELETE, TRUNCATE')
		OR pg_has_role(r.oid, relowner, 'MEMBER') OR pg_has_role(r.oid, nspowner, 'MEMBER') OR pg_has_role(r.oid, datdba, 'MEMBER')))`

// CanRewrite reports whether the caller could change or drop what was forwarded.
func (s *Store) CanRewrite(ctx context.Context) (can bool, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT "+canRewrite+" FROM pg_roles r WHERE rolname = session_user").Scan(&can)
	return can, explain(err)
}

const howToOwn = "To make a role the owner, give it the database and any tables that a forwarder has made: REASSIGN OWNED BY forwarder TO owner"

// Setup creates or upgrades the tables, makes the caller their owner, and lets
// each of the roles read them and append under its own names.
func (s *Store) Setup(ctx context.Context, forwarders []string) error {
	if err := s.Migrate(ctx); errors.Is(err, errDenied) {
		return fmt.Errorf("this role may not create or upgrade the tables of %s. %s", s, howToOwn)
	} else if err != nil {
		return err
	}
	return s.transact(ctx, nil, func(tx *sql.Tx) error {
		var schema string
		for _, object := range []string{"TABLE docket_events", "TABLE docket_origins", "TABLE docket_versions",
			"FUNCTION docket_append_only", "FUNCTION docket_claim", "FUNCTION docket_append", "FUNCTION docket_flag", "FUNCTION docket_retire"} {
			if _, err := tx.ExecContext(ctx, "ALTER "+object+" OWNER TO CURRENT_USER"); err != nil {
				return fmt.Errorf("%w (%s). %s", ErrNotOwner, err.Error(), howToOwn)
			}
		}
		err := tx.QueryRowContext(ctx, "SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = 'docket_events'::regclass").Scan(&schema)
		for _, role := range forwarders {
			if err == nil {
				err = admit(ctx, tx, schema, role)
			}
		}
		return err
	})
}

func admit(ctx context.Context, tx *sql.Tx, schema, role string) error {
	const grants = `GRANT USAGE ON SCHEMA %[1]s TO %[2]s;
		REVOKE ALL ON docket_events, docket_origins, docket_versions FROM %[2]s;
		GRANT SELECT ON docket_events, docket_origins, docket_versions TO %[2]s;
		GRANT EXECUTE ON FUNCTION docket_append, docket_flag, docket_retire TO %[2]s`
	name := pgx.Identifier{role}.Sanitize()
	if known, err := texts(ctx, tx, "SELECT rolname::text FROM pg_roles WHERE rolname = $1", role); err != nil {
		return err
	} else if len(known) == 0 {
		return fmt.Errorf("there is no role %s; make it first, with CREATE ROLE %[1]s LOGIN PASSWORD '…'", name)
	}
	if _, err := tx.ExecContext(ctx, fmt.Sprintf(grants, schema, name)); err != nil {
		return err
	}
	var can bool
	if err := tx.QueryRowContext(ctx, "SELECT "+canRewrite+" FROM pg_roles r WHERE rolname = $1", role).Scan(&can); err != nil || !can {
		return err
	}
	return fmt.Errorf("the role %s could still rewrite the store, as a superuser, as the owner of the tables, schema or database, "+
		"or through another role; take that from it, or forward with a role that has none of it", name)
}
