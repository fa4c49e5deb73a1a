package verify

import (
	"context"
	"database/sql"
	"errors"

	"golang.org/x/sync/errgroup"

	"docket/domain/forget"
	"docket/eventstore"
	"docket/projections/table"
)

const pageSize = 4000

// Local checks the local log's hash chain, its database file, and that each
// projection equals a fresh replay of the events it has seen. It writes nothing.
func Local(ctx context.Context, store *eventstore.Store, trust Trust, progress table.Progress) (Verdict, error) {
	for {
		// The replay runs beside the snapshot, so an erasure in between means starting over.
		before, _ := eventstore.Edition(ctx, store.DB()) // the check says what is wrong
		verdict, err := local(ctx, store, trust, progress)
		if after, _ := eventstore.Edition(ctx, store.DB()); after == before || ctx.Err() != nil {
			return verdict, err
		}
	}
}

func local(ctx context.Context, store *eventstore.Store, trust Trust, progress table.Progress) (Verdict, error) {
	tx, err := store.DB().BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return Verdict{}, err
	}
	defer func() { _ = tx.Rollback() }()
	read, err := eventstore.Furthest(ctx, tx)
	if err != nil {
		return Verdict{}, err
	}
	audits, err := table.StartAudits(ctx, tx)
	if err != nil {
		return Verdict{}, err
	}
	defer audits.Close()

	var damage string
	var stored errgroup.Group
	stored.Go(func() error {
		audits.ReadStored(ctx, tx)
		return tx.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&damage)
	})
	history, err := eventstore.ReadHistory(ctx, store.DB())
	c, end := begin("", history.Base, trust), history.Base
	if err == nil {
		end, err = c.replay(ctx, history, audits, progress)
	}
	if failure := stored.Wait(); failure != nil {
		damage = failure.Error()
	}
	if err = errors.Join(c.conclude(end, read, err), ctx.Err()); err == nil && c.FirstBad == 0 {
		c.Problems, err = audits.Problems(ctx)
	}
	if damage != "ok" {
		c.problem("the database file is damaged (%s); restore a backup", damage)
	}
	return c.Verdict, err
}

func (c *check) replay(ctx context.Context, history eventstore.History, audits table.Audits, progress table.Progress) (forget.Position, error) {
	var page []eventstore.Record
	size := 0
	return history.Check(func(r eventstore.Record, at forget.Position) (err error) {
		c.see(r, at)
		page, size = append(page, r), size+len(r.Data)
		if len(page) == pageSize || size >= eventstore.PageBytes || r.Seq == history.Last {
			err, page, size = audits.Fold(ctx, page), nil, 0
			progress.Report(r.Seq, history.Last)
		}
		return err
	})
}
