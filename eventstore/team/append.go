package team

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"docket/domain/forget"
	"docket/eventstore"
)

// Machine is who appends: a name, and the key that signs for it.
type Machine struct {
	Origin string
	Key    eventstore.Key
}

// Page is records that follow one another, with the terms that each is found by.
type Page struct {
	Records []eventstore.Record
	Terms   [][]string
	// End is the position after them.
	End forget.Position
}

// Append commits all the pages that fill adds to a machine's log, or none. fill must
// not use the store itself, since a pooler may have no second connection to give.
func (s *Store) Append(ctx context.Context, m Machine, fill func(Appender) error) error {
	return s.transact(ctx, nil, func(tx *sql.Tx) error { return fill(Appender{m, tx}) })
}

// Appender is an append in progress.
type Appender struct {
	Machine
	tx *sql.Tx
}

// Add fails unless the page begins where the log ends. It signs the new head.
func (a Appender) Add(ctx context.Context, page Page) error {
	head, err := a.Key.SignAs(a.Origin, page.End)
	if err != nil {
		return err
	}
	args := []any{a.Origin, a.Key.Public, page.End.Seq - int64(len(page.Records)), head}
	for _, column := range page.columns() {
		args = append(args, column)
	}
	marks := make([]string, len(args))
	for i := range marks {
		marks[i] = fmt.Sprint("$", i+1)
	}
	_, err = a.tx.ExecContext(ctx, "SELECT docket_append("+strings.Join(marks, ", ")+")", args...)
	return err
}

// columns has one for each of eventstore.Columns after seq, and then the terms.
func (p Page) columns() [][]string {
	columns := make([][]string, strings.Count(eventstore.Columns, ",")+1)
	for i, r := range p.Records {
		for j, value := range append(r.Values()[1:], strings.Join(p.Terms[i], " ")) {
			text, ok := value.(string)
			if !ok {
				text = fmt.Sprint(value)
			}
			columns[j] = append(columns[j], text)
		}
	}
	return columns
}

// Flag tells the whole team that a machine's own log is broken.
func (s *Store) Flag(ctx context.Context, m Machine, broken *eventstore.BrokenChain) error {
	_, err := s.db.ExecContext(ctx, "SELECT docket_flag($1, $2, $3)", m.Origin, m.Key.Public, broken.Error())
	return explain(err)
}

// Retire closes a name for good. Its events stay.
func (s *Store) Retire(ctx context.Context, origin, by string) error {
	_, err := s.db.ExecContext(ctx, "SELECT docket_retire($1, $2)", origin, by)
	return explain(err)
}
