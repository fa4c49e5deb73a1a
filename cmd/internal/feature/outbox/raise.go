package outbox

import (
	"cmp"
	"context"
	"path/filepath"

	"docket/cmd/internal/engine"
	"docket/domain/notice"
	"docket/eventstore"
)

// Raise puts a notice in a session's outbox, unless one with its id has ever
// been there. Any process may call it, whether or not the session is open.
func Raise(ctx context.Context, eng *engine.Engine, session string, n notice.Notice) error {
	n.Dir, n.Repo = Canonical(n.Dir), Canonical(n.Repo)
	return open(eng, session, n.Repo).Add(ctx, notice.Machine.Stream(session)+"/"+n.ID, notice.Raise{Notice: n})
}

// Canonical returns dir without symbolic links, or as it is if it has gone.
func Canonical(dir string) string {
	if dir == "" {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(dir)
	return cmp.Or(resolved, dir)
}

type stream = engine.Stream[notice.State, notice.Command]

func open(eng *engine.Engine, session, repo string) *stream {
	return engine.Open(eng, notice.Machine, session, eventstore.Scope{Session: session, Repo: repo})
}
