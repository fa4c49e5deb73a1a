package prflow

import (
	"context"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/watch"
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

func (f *Flow) attended() bool {
	s := f.state()
	return s.Grant != nil && Attended(f.engine, f.scope.Session, s.Grant.Repo)
}

// abandoned reports whether the flow's session is known to be closed. That of a
// flow from the first release is not, unless its request is watched.
func (f *Flow) abandoned(ctx context.Context) bool {
	s := f.state()
	switch {
	case s.Grant == nil || f.attended():
		return false
	case s.Session != "":
		return true
	case s.Request == nil:
		return false
	}
	telling, _ := watch.Telling(ctx, f.engine, f.scope.Session, s.Request.Ref)
	return telling
}
