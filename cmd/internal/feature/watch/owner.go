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
	session string
	*engine.Stream[watch.State, watch.Command]
}

func ownerOf(eng *engine.Engine, session string) owner {
	return owner{session, engine.Open(eng, watch.Machine, cmp.Or(session, terminal), eventstore.Scope{Session: session})}
}

// do marks the command's events with the working tree that they concern.
func (o owner) do(ctx context.Context, repo string, command watch.Command) ([]domain.Event, error) {
	_, events, err := o.From(eventstore.Scope{Session: o.session, Repo: repo}).Do(ctx, command)
	if err == nil {
		_, err = o.Load(ctx)
	}
	return events, err
}

// changedOwners returns the sessions whose watches have changed since the
// event after, and the position to ask from next time.
func changedOwners(ctx context.Context, eng *engine.Engine, after int64) (sessions []string, head int64, err error) {
	store, err := eng.Store(ctx)
	if err != nil {
		return nil, after, err
	}
	sessions, head, err = query.Watchers(ctx, store, after)
	for i, id := range sessions {
		if id == terminal {
			sessions[i] = ""
		}
	}
	return sessions, head, err
}
