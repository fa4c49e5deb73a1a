package table

import (
	"context"
	"database/sql"

	"docket/eventstore"
)

// Places lists the working trees in which anything happened, with the names that each had.
var Places = Projection{
	Name:   "places",
	Create: "CREATE TABLE places (folder TEXT, remotes TEXT, PRIMARY KEY (folder, remotes)) STRICT, WITHOUT ROWID",
	Drop:   "DROP TABLE IF EXISTS places",
	Apply: func(ctx context.Context, tx *sql.Tx, page []eventstore.Record) error {
		seen := map[[2]string]bool{}
		for _, r := range page {
			if place := [2]string{r.Repo, r.Remotes}; r.Repo != "" && !seen[place] {
				seen[place] = true
				if _, err := tx.ExecContext(ctx, "INSERT OR IGNORE INTO places VALUES (?, ?)", r.Repo, r.Remotes); err != nil {
					return err
				}
			}
		}
		return nil
	},
}
