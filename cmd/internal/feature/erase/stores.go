package erase

import (
	"context"
	"database/sql"

	"docket/cmd/internal/feature/forward"
	"docket/domain"
	"docket/domain/forget"
	"docket/eventstore"
	"docket/eventstore/team"
	"docket/projections/table"
)

// planner says what is to become of one log.
type planner func(team.Log) (eventstore.Amendment, error)

// amend applies the plan to every log, or to none.
func (e Eraser) amend(ctx context.Context, plan planner) error {
	if e.Team != nil {
		return e.amendTeam(ctx, plan)
	}
	store, err := e.Engine.Store(ctx)
	if err != nil {
		return err
	} else if e.DryRun {
		return store.Read(ctx, func(log eventstore.History, _ eventstore.Querier) error {
			_, err := plan(team.Log{History: log})
			return err
		})
	}
	changed := false
	err = store.Amend(ctx, func(log eventstore.History, tx *sql.Tx) (eventstore.Amendment, error) {
		amendment, err := plan(team.Log{History: log})
		changed = len(amendment.Erased) > 0 || amendment.Through > 0
		if err != nil {
			return amendment, err
		} else if !changed {
			return amendment, table.DiscardAnswers(ctx, tx) // they also quote git
		}
		return amendment, table.Discard(ctx, tx)
	})
	if err == nil && changed {
		_, err = table.Rebuild(ctx, store, e.Progress) // or the next session would wait for it
	}
	return err
}

func (e Eraser) amendTeam(ctx context.Context, plan planner) error {
	planAll := func(logs []team.Log) (amendments []team.Amendment, _ error) {
		for _, log := range logs {
			if log.Origin == team.Owner {
				continue
			}
			amendment, err := plan(log)
			if err != nil {
				return nil, err
			}
			amendments = append(amendments, team.Amendment{Amendment: amendment, Origin: log.Origin})
		}
		return amendments, nil
	}
	if err := e.Team.RequireOwner(ctx); err != nil {
		return err
	} else if e.DryRun {
		return e.Team.Read(ctx, "", func(logs []team.Log) error {
			_, err := planAll(logs)
			return err
		})
	}
	key, err := forward.Key(ctx, e.Engine.Paths)
	if err == nil {
		err = e.Team.Migrate(ctx)
	}
	if err != nil {
		return err
	}
	return e.Team.Amend(ctx, key, table.Terms, planAll)
}

func (e Eraser) batches(events ...domain.Event) []eventstore.Batch {
	if len(events) == 0 {
		return nil
	}
	return []eventstore.Batch{{Stream: forget.Stream, Time: e.Engine.Now(), Events: events}}
}

// scrub overwrites what was deleted, also by a run that was interrupted.
func (e Eraser) scrub(ctx context.Context) error {
	if e.DryRun {
		return nil
	} else if e.Team != nil {
		return e.Team.Scrub(ctx)
	}
	store, err := e.Engine.Store(ctx)
	if err != nil {
		return err
	}
	return store.Scrub(ctx)
}
