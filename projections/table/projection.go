// Package table derives tables from the log. A projection catches up when it is
// read, so appends never wait for one, and any of them can be dropped and rebuilt.
package table

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync"

	"docket/eventstore"
)

const pageSize = 4000

// all lists every projection, for Rebuild and Verify.
func all() []Projection { return []Projection{Search, Hours, Pending, Runs, Flows, Requests, Places} }

// Projection is a set of tables folded from the log.
type Projection struct {
	// Name is that of its checkpoint. A change of shape takes a new name.
	Name string
	// Create and Drop are SQL for its tables; Drop allows for their absence.
	Create, Drop string
	// Apply folds the next events into the tables.
	Apply func(ctx context.Context, tx *sql.Tx, page []eventstore.Record) error

	// prepare replaces Apply where much of the work needs no write lock.
	prepare func(page []eventstore.Record) write
	// check replaces a replay into scratch tables, where that would be slow.
	check func() checker
}

type write func(context.Context, *sql.Tx) error

// Progress hears how many of a job's events are done. It may be nil.
type Progress func(done, total int64)

// Report says that done of total events are done.
func (p Progress) Report(done, total int64) {
	if p != nil {
		p(done, total)
	}
}

// Rebuild discards every projection, folds the whole log again and returns the
// number of events. It commits a page at a time, so appends go on meanwhile.
func Rebuild(ctx context.Context, store *eventstore.Store, progress Progress) (int64, error) {
	for _, p := range all() {
		if err := store.Update(ctx, func(tx *sql.Tx) error { return eventstore.Seek(ctx, tx, p.Name, 0) }); err != nil {
			return 0, err
		}
	}
	return catchUp(ctx, store, progress, all()...)
}

// Discard drops every projection, and with them all that they have kept of events.
func Discard(ctx context.Context, tx *sql.Tx) error {
	for _, p := range all() {
		if _, err := tx.ExecContext(ctx, p.Drop); err != nil {
			return err
		} else if err := eventstore.Seek(ctx, tx, p.Name, 0); err != nil {
			return err
		}
	}
	return nil
}

// catchUp reads the log once for all the projections, and returns an event
// that each has reached.
func catchUp(ctx context.Context, store *eventstore.Store, progress Progress, tables ...Projection) (int64, error) {
	head, err := store.Head(ctx)
	var next turn
	for first := true; err == nil; first = false {
		var seen []int64
		if seen, err = checkpoints(ctx, store.DB(), tables); err != nil {
			break
		}
		// Even on an empty log the tables must exist.
		if from := slices.Min(seen); from >= head && (from > 0 || !first) {
			return head, nil
		}
		progress.Report(slices.Min(seen), head)
		// Each page is prepared while the one before it is written, unless
		// another process has moved a checkpoint in between.
		current := next
		if !slices.Equal(current.from, seen) {
			current = prepareTurn(ctx, store, tables, seen)
		}
		var ahead sync.WaitGroup
		next = turn{}
		if slices.Min(current.to) < head {
			ahead.Go(func() { next = prepareTurn(ctx, store, tables, current.to) })
		}
		err = current.commit(ctx, store, tables)
		ahead.Wait()
	}
	return 0, err
}

func checkpoints(ctx context.Context, db eventstore.Querier, tables []Projection) (seen []int64, err error) {
	seen = make([]int64, len(tables))
	for i, p := range tables {
		if seen[i], err = eventstore.Checkpoint(ctx, db, p.Name); err != nil {
			return nil, err
		}
	}
	return seen, nil
}

// turn is a page that is ready to be committed.
type turn struct {
	// from and to are the checkpoints before and after it.
	from, to []int64
	// edition is that of the log when the page was read.
	edition int64
	writes  []write
	err     error
}

// prepareTurn reads the page after the checkpoints, and does the work on it that
// needs no write lock.
func prepareTurn(ctx context.Context, store *eventstore.Store, tables []Projection, seen []int64) turn {
	edition, err := eventstore.Edition(ctx, store.DB())
	page, unread := store.Page(ctx, slices.Min(seen), pageSize)
	t := turn{from: seen, to: slices.Clone(seen), edition: edition, err: cmp.Or(unread, err)}
	for i, p := range tables {
		unseen := page[upTo(page, seen[i]):]
		t.writes = append(t.writes, p.step(seen[i], unseen))
		if len(unseen) > 0 {
			t.to[i] = unseen[len(unseen)-1].Seq
		}
	}
	return t
}

// commit stores the page together with the checkpoints.
func (t turn) commit(ctx context.Context, store *eventstore.Store, tables []Projection) error {
	if t.err != nil {
		return t.err
	}
	return store.Update(ctx, func(tx *sql.Tx) error {
		if now, err := eventstore.Edition(ctx, tx); err != nil || now != t.edition {
			return err // the page may hold what has since been erased
		}
		for i, write := range t.writes {
			if err := write(ctx, tx); err != nil {
				return fmt.Errorf("project %s: %w; `docket rebuild` makes it afresh", tables[i].Name, err)
			}
		}
		return nil
	})
}

// upTo counts the page's events that are no later than seq.
func upTo(page []eventstore.Record, seq int64) int {
	if i := slices.IndexFunc(page, func(r eventstore.Record) bool { return r.Seq > seq }); i >= 0 {
		return i
	}
	return len(page)
}

// step returns the write that folds the events after seen. It does nothing if
// another process has moved the checkpoint since.
func (p Projection) step(seen int64, page []eventstore.Record) write {
	apply := func(ctx context.Context, tx *sql.Tx) error { return p.Apply(ctx, tx, page) }
	if p.prepare != nil {
		apply = p.prepare(page)
	}
	return func(ctx context.Context, tx *sql.Tx) error {
		now, err := eventstore.Checkpoint(ctx, tx, p.Name)
		if err == nil && now == 0 {
			_, err = tx.ExecContext(ctx, p.Drop+";"+p.Create)
		}
		if err != nil || now != seen || len(page) == 0 {
			return err
		}
		if err := apply(ctx, tx); err != nil {
			return err
		}
		return eventstore.Advance(ctx, tx, p.Name, page[len(page)-1].Seq)
	}
}

// Snapshot catches the projections up and begins a reading transaction in which
// they are complete, even if another process is rebuilding them.
func Snapshot(ctx context.Context, store *eventstore.Store, progress Progress, tables ...Projection) (*sql.Tx, error) {
	for {
		head, err := catchUp(ctx, store, progress, tables...)
		if err != nil {
			return nil, err
		}
		tx, err := store.DB().BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
		if err != nil {
			return nil, err
		}
		seen, err := checkpoints(ctx, tx, tables)
		if err == nil && slices.Min(seen) >= head {
			return tx, nil
		}
		_ = tx.Rollback()
		if err != nil {
			return nil, err
		}
	}
}
