package outbox

import (
	"context"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/domain/notice"
	"docket/eventstore"
)

// Raise puts a notice in a session's outbox, unless one with its id has ever
// been there. Any process may call it, whether or not the session is open.
func Raise(ctx context.Context, eng *engine.Engine, session string, n notice.Notice) error {
	n.Dir, n.Repo = settings.Canonical(n.Dir), settings.Canonical(n.Repo)
	return open(eng, session, n.Repo).Add(ctx, notice.Machine.Stream(session)+"/"+n.ID, notice.Raise{Notice: n})
}

type stream = engine.Stream[notice.State, notice.Command]

func open(eng *engine.Engine, session, repo string) *stream {
	return engine.Open(eng, notice.Machine, session, eventstore.Scope{Session: session, Repo: repo})
}
