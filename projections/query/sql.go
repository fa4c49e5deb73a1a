package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"docket/eventstore"
)

// conditions builds a WHERE clause whose values are all parameters.
type conditions struct {
	parts []string
	args  []any
}

// add puts the values, as a list of parameters, in place of the %s in format.
func (c *conditions) add(format string, values ...any) {
	marks := make([]string, len(values))
	for i, value := range values {
		c.args = append(c.args, value)
		marks[i] = fmt.Sprintf("$%d", len(c.args))
	}
	c.parts = append(c.parts, fmt.Sprintf(format, strings.Join(marks, ", ")))
}

func values[T any](items []T) (all []any) {
	for _, item := range items {
		all = append(all, item)
	}
	return all
}

// query is the one query behind every answer, in either database.
func (l *Log) query(f Filter, terms [][]string) (string, []any) {
	from, seq, where := l.events, "seq", conditions{parts: []string{"TRUE"}}
	if len(terms) > 0 {
		from, seq = l.indexed, l.indexedSeq
		where.add(l.match, l.expression(terms))
	}
	if l.team != nil {
		where.parts = append(where.parts, "type != '"+eventstore.Withheld+"'")
	}
	if len(f.Streams) > 0 {
		where.add("stream IN (%s)", values(f.Streams)...)
	}
	if len(f.skipped) > 0 {
		where.add("type NOT IN (%s)", values(f.skipped)...)
	}
	if len(f.Clones) > 0 {
		where.addClones(f)
	}
	if len(f.Seqs) > 0 {
		where.add("seq IN (%s)", values(f.Seqs)...)
	}
	if f.Hash != "" {
		where.add("hash = %s", f.Hash)
	}
	if !f.Until.IsZero() {
		where.add("time < %s", f.Until.UTC().Format(eventstore.TimeFormat))
	}
	if f.Origin != "" {
		where.add(l.origin+" = %s", f.Origin)
	}
	if f.After > 0 {
		where.add(seq+" > %s", f.After)
	}
	if f.Before > 0 {
		where.add(seq+" < %s", f.Before)
	}
	if !f.Since.IsZero() {
		where.add("time >= %s", f.Since.UTC().Format(eventstore.TimeFormat))
		if l.local != nil {
			where.add(seq+" >= (SELECT coalesce(min(first), 1e18) FROM hours WHERE hour >= %s)", f.Since.Unix()/3600)
		}
	}
	text := fmt.Sprintf("SELECT %s, %s AS origin FROM %s WHERE %s", eventstore.Columns, l.origin, from, strings.Join(where.parts, " AND "))
	if f.First > 0 {
		return fmt.Sprintf("%s %s LIMIT %d", text, l.order(f, seq, ""), f.First), where.args
	}
	// FTS5 reaches recent events much sooner from the newest end.
	if f.Limit > 0 || len(terms) > 0 && (f.After > 0 || !f.Since.IsZero()) {
		text, seq = fmt.Sprintf("SELECT * FROM (%s %s LIMIT %d) AS newest", text, l.order(f, seq, " DESC"), cmp.Or(f.Limit, math.MaxInt)), "seq"
	}
	return text + " " + l.order(f, seq, ""), where.args
}

// order keeps one origin's events in sequence, whatever its clock did.
func (d dialect) order(f Filter, seq, direction string) string {
	columns := []string{seq}
	if f.Origin == "" {
		columns = slices.Concat(d.before, columns)
	}
	return "ORDER BY " + strings.Join(columns, direction+", ") + direction
}

// expression writes terms in the index's query language. They need no quoting:
// they hold only lower-case letters, digits and underscores.
func (d dialect) expression(terms [][]string) string {
	groups := make([]string, len(terms))
	for i, group := range terms {
		groups[i] = "(" + strings.ReplaceAll(strings.Join(group, d.or), "*", d.prefix) + ")"
	}
	return strings.Join(groups, d.and)
}
