package guard

import (
	"context"
	"slices"
	"strings"

	"docket/cmd/internal/engine"
	"docket/domain/guard"
	"docket/domain/policy"
	"docket/eventstore"
	"docket/projections/query"
)

// adopt takes over the command that was running when the sidecar before this one died.
func (g *Guard) adopt(ctx context.Context) error {
	if !g.engine.HasLog() {
		return nil
	}
	store, err := g.engine.Store(ctx)
	if err != nil {
		return err
	}
	last, err := query.Local(store).List(ctx, query.Filter{Session: g.session.ID, Types: []string{guard.Machine.Kind}, Limit: 1})
	if len(last) > 0 {
		id := strings.TrimPrefix(last[0].Stream, guard.Machine.Stream(""))
		g.adopted = engine.Open(g.engine, guard.Machine, id, eventstore.Scope{Session: g.session.ID, Repo: last[0].Repo})
	}
	return err
}

// finishAdopted records its end, with the commits that the journal has found of its call.
func (g *Guard) finishAdopted(ctx context.Context) error {
	g.mu.Lock()
	stream := g.adopted
	g.adopted = nil
	g.mu.Unlock()
	if stream == nil {
		return nil
	}
	state, err := stream.Load(ctx)
	if err != nil || state.Stage != guard.Running {
		return err
	}
	result := guard.Finished{Unseen: true}
	if slices.ContainsFunc(state.Subject.Acts, policy.Act.MayCommit) {
		result.Prints = g.journal.CutOff(ctx)
	}
	for _, p := range result.Prints {
		result.Commits = append(result.Commits, p.Commit)
	}
	_, _, err = stream.Do(ctx, result)
	return err
}
