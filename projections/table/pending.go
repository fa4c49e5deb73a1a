package table

import (
	"context"
	"database/sql"
	"iter"
	"maps"
	"slices"

	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/prflow"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/projections"
)

// Pending holds, for each matter that is still open, the event that opened it.
// It stays small however long the log grows.
var Pending = Projection{
	Name:   "pending",
	Create: "CREATE TABLE pending (matter TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT, WITHOUT ROWID",
	Drop:   "DROP TABLE IF EXISTS pending",
	Apply:  applyPending,
}

// matters maps a matter to the event that opens it, or to 0 once it is closed.
type matters map[string]int64

func applyPending(ctx context.Context, tx *sql.Tx, page []eventstore.Record) error {
	changes := matters{}
	for _, r := range page {
		changes.note(projections.Entry{Record: r})
	}
	closing, err := tx.PrepareContext(ctx, "DELETE FROM pending WHERE matter = ?")
	if err != nil {
		return err
	}
	defer closing.Close()
	for matter, seq := range changes {
		if seq == 0 {
			_, err = closing.Exec(matter)
		} else {
			_, err = tx.ExecContext(ctx, "REPLACE INTO pending VALUES (?, ?)", matter, seq)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// MatterTypes are those of the events that open or close a matter.
var MatterTypes = []string{
	herald.Started{}.Type(), herald.Ended{}.Type(), guard.Asked{}.Type(), guard.Answered{}.Type(), prflow.Granted{}.Type(), prflow.Ended{}.Type(), watch.Machine.Kind,
}

// OpenIn returns what Pending would hold of one origin's events.
func OpenIn(entries iter.Seq2[projections.Entry, error]) ([]projections.Entry, error) {
	open := map[string]projections.Entry{}
	for entry, err := range entries {
		if err != nil {
			return nil, err
		}
		changes := matters{}
		changes.note(entry)
		for matter, seq := range changes {
			delete(open, matter)
			if seq > 0 {
				open[matter] = entry
			}
		}
	}
	return slices.SortedFunc(maps.Values(open), projections.Chronologically), nil
}

func (m matters) note(e projections.Entry) {
	// Only a working tree's latest run can be resumed.
	leftover := "leftover/" + e.Repo
	switch e.Type {
	case herald.Started{}.Type():
		m[e.Stream], m[leftover] = e.Seq, 0
	case herald.Ended{}.Type():
		m[e.Stream], m[leftover] = 0, e.Seq
	case guard.Asked{}.Type(), prflow.Granted{}.Type():
		m[e.Stream] = e.Seq
	case guard.Answered{}.Type(), prflow.Ended{}.Type():
		m[e.Stream] = 0
	}
	if e.In(watch.Machine.Kind) {
		m.noteWatch(e)
	} else if m[e.Stream] == e.Seq && e.In(guard.Machine.Kind) {
		// Claude Code asks by itself, and never says what the answer was.
		if asked, _ := e.Event().(guard.Asked); asked.Via == guard.ViaClaude {
			delete(m, e.Stream)
		}
	}
}

func (m matters) noteWatch(e projections.Entry) {
	switch event := e.Event().(type) {
	case watch.Paused:
		m[e.Stream+"/"+event.Change.Key()] = e.Seq
	case watch.Stalled:
		m[e.Stream+"/"+event.Change.Key()] = e.Seq
	case watch.Resumed:
		m[e.Stream+"/"+event.Change.Key()] = 0
	case watch.Cancelled:
		m[e.Stream+"/"+event.Change.Key()] = 0
	case watch.Merged:
		m[e.Stream+"/"+event.Request.Ref.Key()] = 0
	case watch.Abandoned:
		m[e.Stream+"/"+event.Request.Ref.Key()] = 0
	}
}
