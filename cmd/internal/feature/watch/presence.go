package watch

import (
	"context"

	"docket/cmd/internal/engine"
	"docket/domain/change"
	"docket/domain/watch"
	"docket/eventstore/lock"
)

// arming is how long a session may take to notice a watch that was armed for it.
const arming = 5 * engine.Heartbeat

func presenceOf(eng *engine.Engine, session string, repo change.Repo) *lock.Lock {
	return lock.Shared(eng.LockPath("watcher", session+"\n"+repo.Key()))
}

// Present reports whether a session is open and following its watches in a repository.
func Present(eng *engine.Engine, session string, repo change.Repo) bool {
	return presenceOf(eng, session, repo).Held()
}

// Telling reports whether a session would be Present for a change's sake, were it open and the change too.
func Telling(ctx context.Context, eng *engine.Engine, session string, ref change.Ref) (bool, error) {
	o := ownerOf(eng, session)
	state, err := o.Load(ctx)
	if err != nil {
		return false, err
	}
	w, err := o.find(ctx, state, ref)
	return w != nil && w.Status != watch.IsCancelled && eng.Now().Sub(w.Since) > arming, err
}
