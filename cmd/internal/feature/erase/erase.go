// Package erase makes a log forget: a text, wherever Docket has stored it, or the
// events before a date. The log is this machine's or, for its owner, a team store's.
package erase

import (
	"context"
	"errors"

	"docket/cmd/internal/engine"
	"docket/domain/forget"
	"docket/eventstore"
	"docket/eventstore/team"
	"docket/forge/local/journalstore"
	"docket/projections/amend"
	"docket/projections/table"
)

// Erased says where a text was, or is.
type Erased struct {
	// Events counts those whose free text held it.
	Events int `json:"events"`
	// Names lists, by origin, the events that keep it in a name.
	Names map[string][]int64 `json:"names,omitempty"`
	// Copies and Steps count the journal's, and Files the others in the data folder.
	Copies int `json:"copies"`
	Steps  int `json:"steps"`
	Files  int `json:"files"`
}

// Nothing reports whether there is nothing to erase.
func (e Erased) Nothing() bool { return e.Events+e.Copies+e.Steps+e.Files == 0 }

// Eraser changes the local log or, if it has a Team, that store.
type Eraser struct {
	Engine *engine.Engine
	Team   *team.Store
	// By is who does it.
	By string
	// DryRun makes it only say what it would do.
	DryRun   bool
	Progress table.Progress
}

// Erase takes a text out. Run again, it finishes what an interruption has left.
func (e Eraser) Erase(ctx context.Context, text forget.Text) (erased Erased, err error) {
	err = e.amend(ctx, func(log team.Log) (eventstore.Amendment, error) {
		erasure, err := amend.Erase(log.History, text)
		erased.add(erasure)
		return eventstore.Amendment{Erased: erasure.Records, Batches: e.batches(erasure.Events(e.By)...)}, err
	})
	if e.Team == nil {
		err = errors.Join(err, e.eraseFiles(text, &erased))
	}
	if err == nil {
		err = e.scrub(ctx)
	}
	return erased, err
}

func (e *Erased) add(erasure amend.Erasure) {
	e.Events += len(erasure.Records)
	if len(erasure.Names) == 0 {
		return
	} else if e.Names == nil {
		e.Names = map[string][]int64{}
	}
	e.Names[erasure.Origin] = erasure.Names
}

func (e Eraser) eraseFiles(text forget.Text, erased *Erased) error {
	paths := e.Engine.Paths
	journal := journalstore.At(paths.Journal())
	held, err := journal.Holding(text)
	files := filesHolding(text, append(journal.Unsettled(), paths.Diagnostics(), paths.Diagnostics()+".1", paths.Locks()))
	erased.Copies, erased.Steps, erased.Files = len(held.Contents), len(held.Steps), len(files)
	if err != nil || e.DryRun {
		return err
	}
	err = held.Erase()
	for _, path := range files {
		err = errors.Join(err, blank(path, text))
	}
	return err
}
