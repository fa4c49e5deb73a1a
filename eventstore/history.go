package eventstore

import (
	"context"
	"database/sql"
	"iter"

	"docket/domain"
	"docket/domain/forget"
)

// History is one log from end to end: this machine's, or one in a team store.
type History struct {
	// Origin is empty for the local log.
	Origin string
	// Base is the position after which it begins, and Last its last event.
	Base forget.Position
	Last int64
	// Amendments are the erasures and prunings that bear on it, oldest first.
	Amendments []domain.Event
	Records    iter.Seq2[Record, error]
}

// BaseOf returns the latest position, before the event first, up to which one of
// the amendments has pruned.
func BaseOf(amendments []domain.Event, first int64) (base forget.Position) {
	for _, event := range amendments {
		if pruned, ok := event.(forget.Pruned); ok && pruned.Through.Seq < first && pruned.Through.Seq >= base.Seq {
			base = pruned.Through
		}
	}
	return base
}

// Amendments returns the erasures and prunings among the records.
func Amendments(records iter.Seq2[Record, error]) (events []domain.Event, _ error) {
	for record, err := range records {
		if err != nil {
			return nil, err
		} else if event := record.Amendment(); event != nil {
			events = append(events, event)
		}
	}
	return events, nil
}

// ReadHistory returns the local log as db has it, which should be a transaction.
func ReadHistory(ctx context.Context, db Querier) (h History, err error) {
	const events = "SELECT " + Columns + " FROM events "
	var first int64
	err = db.QueryRowContext(ctx, "SELECT coalesce((SELECT min(seq) FROM events), 0), coalesce((SELECT max(seq) FROM events), 0)").Scan(&first, &h.Last)
	if err == nil {
		h.Amendments, err = Amendments(Query(ctx, db, events+"WHERE stream = ? ORDER BY version", forget.Stream))
	}
	h.Base, h.Records = BaseOf(h.Amendments, first), Query(ctx, db, events+"WHERE seq <= ? ORDER BY seq", h.Last)
	return h, err
}

// Read calls use with the log as it is at one moment.
func (s *Store) Read(ctx context.Context, use func(History, Querier) error) error {
	tx, err := s.DB().BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return s.explain("read", err)
	}
	defer func() { _ = tx.Rollback() }()
	history, err := ReadHistory(ctx, tx)
	if err != nil {
		return s.explain("read", err)
	}
	return use(history, tx)
}

// PositionAt works out the position of the event seq from the stored hashes that
// follow base. It checks none of them, and stops short if the log does.
func PositionAt(ctx context.Context, db Querier, base forget.Position, seq int64) (forget.Position, error) {
	for hash, err := range Texts(ctx, db, "SELECT hash FROM events WHERE seq > ? AND seq <= ? ORDER BY seq", base.Seq, seq) {
		if err != nil {
			return base, err
		}
		base = Next(base, hash)
	}
	return base, nil
}

// Check walks the chain, calling visit after each good record, and returns where
// it ended. The error is a *BrokenChain if that is too soon.
func (h History) Check(visit func(Record, forget.Position) error) (forget.Position, error) {
	chain := ChainAfter(h.Base)
	extend := chain.Extend
	if h.Origin != "" {
		extend = chain.ExtendCopy
	}
	for record, err := range h.Records {
		if err == nil {
			err = extend(record)
		}
		if err == nil && visit != nil {
			err = visit(record, chain.Position)
		}
		if err != nil {
			return chain.Position, err
		}
	}
	for _, event := range h.Amendments {
		chain.Explain(event, h.Origin)
	}
	return chain.Position, chain.End()
}
