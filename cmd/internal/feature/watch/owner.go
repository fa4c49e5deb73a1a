package watch

import (
	"cmp"
	"context"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/projections/query"
)

// terminal names the stream of the watches that belong to no session.
const terminal = "terminal"

// owner is one session's watches, or the command line's.
type owner struct {
	engine  *engine.Engine
	session string
	*engine.Stream[watch.State, watch.Command]
}

func ownerOf(eng *engine.Engine, session string) owner {
	return owner{eng, session, engine.Open(eng, watch.Machine, cmp.Or(session, terminal), eventstore.Scope{Session: session})}
}

// do marks the command's events with the working tree that they concern.
func (o owner) do(ctx context.Context, repo string, command watch.Command) ([]domain.Event, error) {
	return o.doWith(ctx, "", repo, func(watch.State) (watch.Command, error) { return command, nil })
}

// arm starts a watch, as far as the way in which the last one ended allows.
func (o owner) arm(ctx context.Context, key, repo string, armed watch.Armed) error {
	_, err := o.doWith(ctx, key, repo, func(state watch.State) (watch.Command, error) {
		last, err := o.find(ctx, state, armed.Change)
		if last == nil || !last.Ended() {
			return watch.Arm{Armed: armed}, err
		}
		return watch.Arm{Armed: armed, Earlier: last.Status}, err
	})
	return err
}

func (o owner) doWith(ctx context.Context, key, repo string, command func(watch.State) (watch.Command, error)) ([]domain.Event, error) {
	_, events, err := o.From(eventstore.Scope{Session: o.session, Repo: repo}).DoWith(ctx, key, command)
	if err == nil {
		_, err = o.Load(ctx)
	}
	return events, err
}

// position is an event in one generation of the log.
type position struct {
	generation int
	seq        int64
}

// changedOwners returns the sessions whose watches have changed since after,
// and the position to ask from next time.
func changedOwners(ctx context.Context, eng *engine.Engine, after position) (sessions []string, head position, err error) {
	store, err := eng.Store(ctx)
	if err != nil {
		return nil, after, err
	}
	head.generation = store.Generation()
	if head.generation != after.generation {
		after.seq = 0
	}
	sessions, head.seq, err = query.Watchers(ctx, store, after.seq)
	for i, id := range sessions {
		if id == terminal {
			sessions[i] = ""
		}
	}
	return sessions, head, err
}
