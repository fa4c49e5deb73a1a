package table

import (
	"context"
	"database/sql"
	"fmt"
	"hash/fnv"
	"iter"

	"docket/eventstore"
)

// checker reduces a projection to a checksum twice: from the events, and from
// the stored tables. The two may be worked out at the same time.
type checker interface {
	fold(ctx context.Context, page []eventstore.Record) error
	expected(ctx context.Context) (uint64, error)
	stored(ctx context.Context, tx *sql.Tx) (uint64, error)
	close()
}

// audit is the check of one projection, which has got as far as seen.
type audit struct {
	checker
	name       string
	seen       int64
	sum        uint64
	unreadable error
}

// Audits compares the stored tables with a fresh replay of the events that they have seen.
type Audits []*audit

// StartAudits begins the check of every projection that is in use.
func StartAudits(ctx context.Context, tx *sql.Tx) (_ Audits, err error) {
	var started Audits
	defer func() {
		if err != nil {
			started.Close()
		}
	}()
	for _, p := range all() {
		a := &audit{name: p.Name}
		if a.seen, err = eventstore.Checkpoint(ctx, tx, p.Name); err != nil {
			return nil, err
		} else if a.seen == 0 {
			continue // it is made afresh when it is first read
		}
		if p.check != nil {
			a.checker = p.check()
		} else if a.checker, err = newScratch(ctx, p); err != nil {
			return nil, err
		}
		started = append(started, a)
	}
	return started, nil
}

// ReadStored reads the tables. It may run alongside Fold.
func (as Audits) ReadStored(ctx context.Context, tx *sql.Tx) {
	for _, a := range as {
		a.sum, a.unreadable = a.stored(ctx, tx)
	}
}

// Fold replays the next events.
func (as Audits) Fold(ctx context.Context, page []eventstore.Record) error {
	for _, a := range as {
		if err := a.fold(ctx, page[:upTo(page, a.seen)]); err != nil {
			return fmt.Errorf("replay %s: %w", a.name, err)
		}
	}
	return nil
}

// Problems says which projections differ from the replay.
func (as Audits) Problems(ctx context.Context) (problems []string, err error) {
	for _, a := range as {
		want, err := a.expected(ctx)
		if err != nil {
			return nil, err
		} else if a.unreadable != nil {
			problems = append(problems, fmt.Sprintf("the projection %s cannot be read (%v); run `docket rebuild`", a.name, a.unreadable))
		} else if a.sum != want {
			problems = append(problems, fmt.Sprintf("the projection %s differs from a fresh replay; run `docket rebuild`", a.name))
		}
	}
	return problems, nil
}

// Close discards the replay.
func (as Audits) Close() {
	for _, a := range as {
		a.close()
	}
}

// scratch replays a projection into a temporary database.
type scratch struct {
	projection Projection
	db         *sql.DB
	tx         *sql.Tx
	tables     []string
}

func newScratch(ctx context.Context, p Projection) (_ *scratch, err error) {
	s := &scratch{projection: p}
	if s.db, err = sql.Open("sqlite", ""); err != nil {
		return nil, err
	}
	if s.tx, err = s.db.BeginTx(ctx, nil); err == nil {
		_, err = s.tx.ExecContext(ctx, p.Create)
	}
	if err == nil {
		s.tables, err = eventstore.Collect(eventstore.Texts(ctx, s.tx, "SELECT name FROM sqlite_schema WHERE type = 'table'"))
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *scratch) fold(ctx context.Context, page []eventstore.Record) error {
	if len(page) == 0 {
		return nil
	}
	return s.projection.Apply(ctx, s.tx, page)
}

func (s *scratch) expected(ctx context.Context) (uint64, error) { return s.stored(ctx, s.tx) }

func (s *scratch) stored(ctx context.Context, tx *sql.Tx) (sum uint64, err error) {
	for _, table := range s.tables {
		rows, err := total(eventstore.Rows(ctx, tx, hashRow, "SELECT '"+table+"', * FROM "+table))
		if err != nil {
			return 0, err
		}
		sum += rows
	}
	return sum, nil
}

func (s *scratch) close() {
	if s.tx != nil {
		_ = s.tx.Rollback()
	}
	_ = s.db.Close()
}

func hashRow(rows *sql.Rows) (uint64, error) {
	columns, err := rows.Columns()
	if err != nil {
		return 0, err
	}
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	err = rows.Scan(targets...)
	sum := fnv.New64a()
	fmt.Fprintf(sum, "%#v", values)
	return sum.Sum64(), err
}

func total(parts iter.Seq2[uint64, error]) (sum uint64, err error) {
	for part, err := range parts {
		if err != nil {
			return 0, err
		}
		sum += part
	}
	return sum, nil
}
