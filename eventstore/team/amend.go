package team

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"docket/domain/forget"
	"docket/eventstore"
)

// Amendment is the owner's change to one origin's log.
type Amendment struct {
	eventstore.Amendment
	Origin string
}

// Amend makes the changes that plan returns and records them in the owner's log,
// which it signs with key. No append comes in between. terms gives the words that
// records are found by. The old rows stay in the server's files until Scrub.
func (s *Store) Amend(ctx context.Context, key eventstore.Key, terms func([]eventstore.Record) [][]string, plan func([]Log) ([]Amendment, error)) error {
	return s.transact(ctx, nil, func(tx *sql.Tx) error {
		// This also takes the lock that appends wait for.
		if _, err := tx.ExecContext(ctx, "ALTER TABLE docket_events DISABLE TRIGGER docket_append_only"); err != nil {
			return err
		}
		logs, err := s.logs(ctx, tx, "")
		if err != nil {
			return err
		}
		a := amender{Appender: Appender{Machine{Owner, key}, tx}, terms: terms}
		if len(logs) > 0 && logs[0].Origin == Owner {
			if a.end, err = logs[0].Check(nil); err != nil {
				return fmt.Errorf("in the owner's own log, %w; restore a backup", err)
			}
		}
		amendments, err := plan(logs)
		for _, amendment := range amendments {
			if err == nil {
				err = errors.Join(a.apply(ctx, amendment), a.record(ctx, amendment.Batches))
			}
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, "ALTER TABLE docket_events ENABLE TRIGGER docket_append_only")
		}
		return err
	})
}

type amender struct {
	Appender
	terms func([]eventstore.Record) [][]string
	// end is that of the owner's log.
	end forget.Position
}

func (a *amender) apply(ctx context.Context, amendment Amendment) error {
	for i, terms := range a.terms(amendment.Erased) {
		r := amendment.Erased[i]
		_, err := a.tx.ExecContext(ctx, "UPDATE docket_events SET data = $3, terms = string_to_array($4, ' ') WHERE origin = $1 AND seq = $2",
			amendment.Origin, r.Seq, string(r.Data), strings.Join(terms, " "))
		if err != nil {
			return err
		}
	}
	_, err := a.tx.ExecContext(ctx, "DELETE FROM docket_events WHERE origin = $1 AND seq <= $2", amendment.Origin, amendment.Through)
	return err
}

func (a *amender) record(ctx context.Context, batches []eventstore.Batch) error {
	for _, batch := range batches {
		batch.After = a.end.Seq // the owner's log has only the one stream
		records, err := batch.Following(a.end)
		if err != nil {
			return err
		}
		for _, r := range records {
			a.end = eventstore.Next(a.end, r.Hash)
		}
		if err := a.Add(ctx, Page{records, a.terms(records), a.end}); err != nil {
			return err
		}
	}
	return nil
}

// Scrub writes the table and its indexes anew, without what was deleted from
// them. So it does with the planner's samples, if the owner has the database too.
func (s *Store) Scrub(ctx context.Context) error {
	for _, statement := range []string{"VACUUM (FULL, ANALYZE) docket_events", "VACUUM FULL pg_catalog.pg_statistic"} {
		if err := s.awaitOlder(ctx); err != nil {
			return err
		} else if _, err := s.db.ExecContext(ctx, statement); err != nil {
			return explain(err)
		}
	}
	return nil
}

// awaitOlder waits for the transactions that could still see deleted rows, for
// which the server would keep those.
func (s *Store) awaitOlder(ctx context.Context) error {
	const older = `SELECT txid_snapshot_xmin(txid_current_snapshot()) < $1::BIGINT OR EXISTS (SELECT FROM pg_stat_activity
		WHERE datname = current_database() AND age(backend_xmin) > age(($1::BIGINT % 4294967296)::text::xid))`
	var now int64
	err := s.db.QueryRowContext(ctx, "SELECT txid_snapshot_xmax(txid_current_snapshot())").Scan(&now)
	for range 600 {
		var found bool
		if err == nil {
			err = s.db.QueryRowContext(ctx, older, now).Scan(&found)
		}
		if !found {
			return explain(err)
		}
		time.Sleep(100 * time.Millisecond)
	}
	return errors.New("the server keeps the old rows for a transaction that began earlier; run this command again when that has ended")
}
