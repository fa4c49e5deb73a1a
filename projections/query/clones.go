package query

import (
	"context"
	"database/sql"
	"strings"

	"docket/eventstore"
	"docket/projections/table"
)

// Clone is a folder on one of a team's machines.
type Clone struct{ Origin, Folder string }

// Unnamed lists the team's folders that have events which name no repository, as
// those of format 1 do.
func (l *Log) Unnamed(ctx context.Context) ([]Clone, error) {
	return eventstore.Collect(eventstore.Rows(ctx, l.team.DB(), func(rows *sql.Rows) (c Clone, err error) {
		err = rows.Scan(&c.Origin, &c.Folder)
		return c, err
	}, "SELECT DISTINCT origin, repo FROM "+l.events+" WHERE remotes = '' AND repo != '' AND $1 IN ('', origin) ORDER BY 1, 2", l.only))
}

// addClones keeps a folder from matching on another machine, or once it holds another repository.
func (c *conditions) addClones(f Filter) {
	var places []any
	for _, clone := range f.Clones {
		places = append(places, clone.Origin+" "+clone.Folder)
	}
	c.add("terms && ARRAY[%s]::text[]", values(labels(f.Remotes, table.RemoteLabel))...)
	c.add("remotes = '' AND origin || ' ' || repo IN (%s)", places...)
	either := len(c.parts) - 2
	c.parts = append(c.parts[:either], "("+strings.Join(c.parts[either:], " OR ")+")")
}
