package noticing

import (
	"cmp"
	"context"
	"path/filepath"

	"docket/cmd/internal/workflow"
	"docket/domain/notice"
	"docket/eventstore"
)

// Raise puts a notice in a session's outbox, unless one with its id has ever
// been there. Any process may call it, whether or not the session is open.
func Raise(ctx context.Context, engine *workflow.Engine, session string, n notice.Notice) error {
	n.Dir, n.Repo = Canonical(n.Dir), Canonical(n.Repo)
	_, _, err := open(engine, session, n.Repo).DoOnce(ctx, notice.Machine.Stream(session)+"/"+n.ID, notice.Raise{Notice: n})
	return err
}

// Canonical returns dir without symbolic links, or as it is if it has gone.
func Canonical(dir string) string {
	if dir == "" {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(dir)
	return cmp.Or(resolved, dir)
}

type stream = workflow.Stream[notice.State, notice.Command]

func open(engine *workflow.Engine, session, repo string) *stream {
	return workflow.Open(engine, notice.Machine, session, eventstore.Origin{Session: session, Repo: repo})
}
