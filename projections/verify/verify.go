// Package verify checks that a log is as it was written.
package verify

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"

	"golang.org/x/sync/errgroup"

	"docket/eventstore"
	"docket/projections"
	"docket/projections/query"
	"docket/projections/table"
)

const pageSize = 4000

// Verdict is what checking one log found.
type Verdict struct {
	Origin string `json:"origin,omitempty"`
	// Events counts the good events, and Hash is that of the last of them.
	Events int64  `json:"events"`
	Hash   string `json:"hash"`
	// FirstBad is the first event that is not as it was written, or 0.
	FirstBad int64 `json:"firstBad,omitempty"`
	// Problems is empty if all is well.
	Problems []string `json:"problems,omitempty"`
}

func (v *Verdict) problem(format string, args ...any) {
	v.Problems = append(v.Problems, fmt.Sprintf(format, args...))
}

// conclude records where a chain ends and why. The log is known to have reached
// the event end. An error that is not about the chain is returned.
func (v *Verdict) conclude(chain eventstore.Chain, end int64, err error) error {
	v.Events, v.Hash = chain.Seq, chain.Hash
	if err == nil && chain.Seq < end {
		err = &eventstore.BrokenChain{Seq: chain.Seq + 1, Problem: fmt.Sprintf("is missing: the log once went up to event %d", end)}
	}
	if broken, ok := errors.AsType[*eventstore.BrokenChain](err); ok {
		v.FirstBad = broken.Seq
		v.problem("%v", broken)
		return nil
	}
	return err
}

// Local checks the local log's hash chain, its database file, and that each
// projection equals a fresh replay of the events it has seen. It reads one
// snapshot and writes nothing.
func Local(ctx context.Context, store *eventstore.Store, progress table.Progress) (v Verdict, err error) {
	tx, err := store.DB().BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return v, err
	}
	defer func() { _ = tx.Rollback() }()
	var head, read int64
	err = tx.QueryRowContext(ctx, "SELECT (SELECT coalesce(max(seq), 0) FROM events), coalesce(max(seq), 0) FROM checkpoints").Scan(&head, &read)
	if err != nil {
		return v, err
	}
	audits, err := table.StartAudits(ctx, tx)
	if err != nil {
		return v, err
	}
	defer audits.Close()

	// Events never change, so the replay needs no snapshot and can run alongside.
	var damage string
	var stored errgroup.Group
	stored.Go(func() error {
		audits.ReadStored(ctx, tx)
		return tx.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&damage)
	})
	chain, err := replayChain(ctx, store, head, audits, progress)
	if failure := stored.Wait(); failure != nil {
		damage = failure.Error()
	}
	if err = errors.Join(v.conclude(chain, read, err), ctx.Err()); err == nil && v.FirstBad == 0 {
		v.Problems, err = audits.Problems(ctx)
	}
	if damage != "ok" {
		v.problem("the database file is damaged (%s); restore a backup", damage)
	}
	return v, err
}

func replayChain(ctx context.Context, store *eventstore.Store, head int64, audits table.Audits, progress table.Progress) (chain eventstore.Chain, err error) {
	// Each event is checked as it is read, so that the first bad one is named.
	checked := func(yield func(eventstore.Record, error) bool) {
		for record, err := range store.Select(ctx, "WHERE seq <= ? ORDER BY seq", head) {
			if err == nil {
				err = chain.Extend(record)
			}
			if !yield(record, err) {
				return
			}
		}
	}
	for page, err := range eventstore.Pages(checked, pageSize) {
		if err == nil {
			err = audits.Fold(ctx, page)
		}
		if err != nil {
			return chain, err
		}
		progress.Report(chain.Seq, head)
	}
	return chain, nil
}

// Origin checks the chain that one origin has forwarded to a team store.
// Given that origin's own log, it checks that the log still has every one of
// those events.
func Origin(ctx context.Context, l *query.Log, origin string, own *eventstore.Store) (v Verdict, err error) {
	heads, err := l.Team().Heads(ctx)
	if err != nil {
		return v, err
	}
	v.Origin = origin
	head := heads[origin]
	chain, err := walkOrigin(ctx, l, origin, head.Seq, own)
	if err == nil && chain.Seq == head.Seq && chain != head.Chain {
		err = &eventstore.BrokenChain{Seq: head.Seq, Problem: "is not the one that was forwarded: the team's copy was rewritten"}
	}
	err = v.conclude(chain, head.Seq, err)
	if head.Problem != "" && v.FirstBad == 0 {
		v.problem("it has stopped forwarding, because in its own log %s", head.Problem)
	}
	return v, err
}

func walkOrigin(ctx context.Context, l *query.Log, origin string, head int64, own *eventstore.Store) (chain eventstore.Chain, err error) {
	locals := projections.Each[eventstore.Record](nil)
	if own != nil {
		locals = own.Select(ctx, "ORDER BY seq")
	}
	nextLocal, stop := iter.Pull2(locals)
	defer stop()
	for entry, err := range l.Find(ctx, query.Filter{Origin: origin, Before: head + 1}) {
		next := chain
		if err == nil {
			err = next.Extend(entry.Record)
		}
		if err == nil && own != nil {
			local, unread, _ := nextLocal()
			err = cmp.Or(unread, compare(local, entry.Record, chain))
		}
		if err != nil {
			return chain, err
		}
		chain = next
		l.Progress.Report(chain.Seq, head)
	}
	return chain, nil
}

// compare checks this machine's event against the forwarded one that follows chain.
func compare(local, forwarded eventstore.Record, chain eventstore.Chain) error {
	switch {
	case local.Seq != forwarded.Seq:
		return &eventstore.BrokenChain{Seq: forwarded.Seq, Problem: "was forwarded, but this machine's log has lost it"}
	case local.Digest(chain.Hash) != forwarded.Hash:
		return &eventstore.BrokenChain{Seq: forwarded.Seq, Problem: "differs from the one that was forwarded: this machine's log was rewritten"}
	}
	return nil
}
