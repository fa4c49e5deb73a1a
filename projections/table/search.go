package table

import (
	"context"
	"database/sql"
	"hash/maphash"
	"strings"

	"docket/eventstore"
)

// Search is one FTS5 index that serves every filter. It stores no text and no
// positions, only which events have which terms.
var Search = Projection{
	Name: "text search",
	Create: `CREATE VIRTUAL TABLE search USING fts5 (terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '_'");
		CREATE VIRTUAL TABLE search_postings USING fts5vocab (search, instance)`,
	Drop:    "DROP TABLE IF EXISTS answers; DROP TABLE IF EXISTS search_postings; DROP TABLE IF EXISTS search; DELETE FROM checkpoints WHERE name = 'search'",
	prepare: prepareSearch,
	check:   func() checker { return &postings{seed: maphash.MakeSeed()} },
}

func prepareSearch(page []eventstore.Record) write {
	terms := Terms(page)
	return func(ctx context.Context, tx *sql.Tx) error {
		insert, err := tx.PrepareContext(ctx, "INSERT INTO search (rowid, terms) VALUES (?, ?)")
		if err != nil {
			return err
		}
		defer insert.Close()
		for i, r := range page {
			if _, err := insert.Exec(r.Seq, strings.Join(terms[i], " ")); err != nil {
				return err
			}
		}
		return nil
	}
}

// postings checks the index by a sum over its pairs of term and event, which
// can be taken in any order.
type postings struct {
	seed maphash.Seed
	sum  uint64
}

func (p *postings) fold(_ context.Context, page []eventstore.Record) error {
	for i, terms := range Terms(page) {
		for _, term := range terms {
			p.sum += maphash.String(p.seed, term) * uint64(page[i].Seq)
		}
	}
	return nil
}

func (p *postings) expected(context.Context) (uint64, error) { return p.sum, nil }

func (p *postings) stored(ctx context.Context, tx *sql.Tx) (uint64, error) {
	return total(eventstore.Rows(ctx, tx, func(rows *sql.Rows) (uint64, error) {
		var term string
		var seqs int64
		err := rows.Scan(&term, &seqs)
		return maphash.String(p.seed, term) * uint64(seqs), err
	}, "SELECT term, sum(doc) FROM search_postings GROUP BY term"))
}

func (*postings) close() {}

// Hours holds the first event of each hour. It tells a search for recent events
// where to start, also if the clock was ever set back.
var Hours = Projection{
	Name:   "hours",
	Create: "CREATE TABLE hours (hour INTEGER PRIMARY KEY, first INTEGER NOT NULL) STRICT",
	Drop:   "DROP TABLE IF EXISTS hours",
	Apply: func(ctx context.Context, tx *sql.Tx, page []eventstore.Record) error {
		for i, r := range page {
			if hour := r.Time.Unix() / 3600; i == 0 || hour != page[i-1].Time.Unix()/3600 {
				if _, err := tx.ExecContext(ctx, "INSERT OR IGNORE INTO hours VALUES (?, ?)", hour, r.Seq); err != nil {
					return err
				}
			}
		}
		return nil
	},
}
