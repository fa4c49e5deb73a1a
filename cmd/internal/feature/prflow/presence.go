package prflow

import (
	"context"
	"slices"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/watch"
	"docket/cmd/internal/running"
	"docket/domain/change"
	"docket/eventstore/lock"
)

func presenceOf(eng *engine.Engine, session string) *lock.Lock {
	return lock.Shared(eng.LockPath(name+"-session", session))
}

func serving(eng *engine.Engine) *lock.Lock { return lock.Shared(eng.LockPath("serve", "")) }

// Served reports whether docket serve is running.
func Served(eng *engine.Engine) bool { return serving(eng).Held() }

// Attended reports whether a session has its flows in a repository open. A sidecar
// of the first release holds no lock for them, but one for their requests' watches.
func Attended(eng *engine.Engine, session string, repo change.Repo) bool {
	return presenceOf(eng, session).Held() || watch.Present(eng, session, repo)
}

// attended reports whether the flow's session may be open. If that is of the first release
// and does not watch the request, it holds no lock, and any outdated sidecar may be it.
func (f *Flow) attended(ctx context.Context) bool {
	s := f.state()
	switch {
	case s.Grant == nil:
		return false
	case Attended(f.engine, f.scope.Session, s.Grant.Repo):
		return true
	case s.Session != "" || f.watched(ctx):
		return false
	}
	return slices.ContainsFunc(running.Outdated(f.engine.Paths), func(p running.Process) bool { return p.Command == "sidecar" })
}

func (f *Flow) watched(ctx context.Context) (telling bool) {
	if request := f.state().Request; request != nil {
		telling, _ = watch.Telling(ctx, f.engine, f.scope.Session, request.Ref)
	}
	return telling
}

// abandoned reports whether the flow's session is known to be closed.
func (f *Flow) abandoned(ctx context.Context) bool { return f.state().Grant != nil && !f.attended(ctx) }
