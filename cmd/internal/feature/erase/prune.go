package erase

import (
	"context"
	"fmt"
	"time"

	"docket/cmd/internal/feature/forward"
	"docket/domain/forget"
	"docket/eventstore"
	"docket/eventstore/team"
	"docket/projections/amend"
)

// Prune drops from each log the events that are older than a time and than every live workflow.
func (e Eraser) Prune(ctx context.Context, before time.Time) (prunings []amend.Pruning, err error) {
	limits := amend.Limits{Before: before, Now: e.Engine.Now()}
	// The team store takes the date for a horizon, which must not swallow what is still to come.
	recorded := before.UTC()
	if before.After(limits.Now) {
		recorded = limits.Now.UTC()
	}
	if e.Team == nil {
		seen, forwards, err := forward.Seen(ctx, e.Engine)
		if err != nil {
			return nil, err
		} else if forwards {
			limits.Last, limits.Why = seen, "they have not been forwarded yet, which `docket serve` does"
		}
	}
	err = e.amend(ctx, func(log team.Log) (eventstore.Amendment, error) {
		limits.Over = !log.Machine.Retired.IsZero()
		pruning, err := amend.Prune(log.History, limits)
		if err != nil && log.Origin != "" {
			err = fmt.Errorf("%s: %w", log.Origin, err)
		}
		prunings = append(prunings, pruning)
		if err != nil || pruning.Events == 0 {
			return eventstore.Amendment{}, err
		}
		batches := e.batches(forget.Pruned{By: e.By, Origin: log.Origin, Before: recorded, Through: pruning.Through})
		if e.Team == nil {
			batches = append(pruning.Rules, batches...)
		}
		return eventstore.Amendment{Through: pruning.Through.Seq, Batches: batches}, nil
	})
	if err != nil {
		return nil, err
	}
	return prunings, e.scrub(ctx)
}
