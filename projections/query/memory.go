package query

import (
	"context"
	"fmt"

	"docket/eventstore"
	"docket/projections/table"
)

// Memory keeps the answer to a costly question for as long as it holds. That of a
// team's log keeps nothing, since no copy may outlive an erasure there.
type Memory struct {
	store         *eventstore.Store
	question, key string
	edition       int64
}

// Memory returns that for a question which depends on the key and on events of the types.
func (l *Log) Memory(ctx context.Context, question, key string, types []string) (m Memory, err error) {
	if l.local == nil {
		return m, nil
	}
	m = Memory{store: l.local, question: question, key: key}
	if m.edition, err = eventstore.Edition(ctx, l.local.DB()); err != nil {
		return m, err
	}
	newest, err := l.List(ctx, Filter{AnyOf: append(labels(types, table.TypeLabel), table.PrintLabel), Limit: 1})
	for _, entry := range newest {
		m.key += fmt.Sprint(" ", entry.Hash)
	}
	return m, err
}

// Recall returns the answer, or nil.
func (m Memory) Recall(ctx context.Context) []byte {
	if m.store == nil {
		return nil
	}
	return table.Recall(ctx, m.store, m.question, m.key)
}

// Remember keeps it.
func (m Memory) Remember(ctx context.Context, answer []byte) error {
	if m.store == nil {
		return nil
	}
	return table.Remember(ctx, m.store, m.edition, m.question, m.key, answer)
}
