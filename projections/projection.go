// Package projections answers questions about the log from tables that are
// derived from it. A projection catches up when it is read, so appends never
// wait for one, and any of them can be dropped and rebuilt.
package projections

import (
	"context"
	"database/sql"
	"fmt"

	"docket/eventstore"
)

const pageSize = 2000

// Projection is a set of tables folded from the log.
type Projection struct {
	// Name is that of its checkpoint. A change of shape takes a new name.
	Name string
	// Create and Drop are SQL for its tables; Drop allows for their absence.
	Create, Drop string
	// Apply folds the next events into the tables.
	Apply func(ctx context.Context, tx *sql.Tx, page []eventstore.Record) error
}

// CatchUp folds in every event that the projection has not seen.
func (p Projection) CatchUp(ctx context.Context, store *eventstore.Store) error {
	head, err := store.Head(ctx)
	if err != nil {
		return err
	}
	seen, err := eventstore.Checkpoint(ctx, store.DB(), p.Name)
	for first := seen == 0; err == nil && (first || seen < head); first = false {
		err = store.Update(ctx, func(tx *sql.Tx) (err error) {
			seen, err = p.advance(ctx, store, tx)
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("project %s: %w", p.Name, err)
	}
	return nil
}

// advance commits a page together with its checkpoint, which it reads again
// because another process may have moved it.
func (p Projection) advance(ctx context.Context, store *eventstore.Store, tx *sql.Tx) (int64, error) {
	seen, err := eventstore.Checkpoint(ctx, tx, p.Name)
	if err == nil && seen == 0 {
		_, err = tx.ExecContext(ctx, p.Drop+";"+p.Create)
	}
	if err != nil {
		return 0, err
	}
	page, err := store.Page(ctx, seen, pageSize)
	if err != nil || len(page) == 0 {
		return seen, err
	}
	if err := p.Apply(ctx, tx, page); err != nil {
		return 0, err
	}
	seen = page[len(page)-1].Seq
	return seen, eventstore.Advance(ctx, tx, p.Name, seen)
}

// Rebuild discards the projection and folds the whole log again.
func (p Projection) Rebuild(ctx context.Context, store *eventstore.Store) error {
	if err := store.Update(ctx, func(tx *sql.Tx) error { return eventstore.Rewind(ctx, tx, p.Name) }); err != nil {
		return err
	}
	return p.CatchUp(ctx, store)
}
