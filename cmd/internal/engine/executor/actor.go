// Package executor carries out steps: commits, pushes, and the opening and
// editing of requests. Herald and PR flow differ in who allows a step, not in
// how it is done.
package executor

import (
	"sync"
	"time"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/forge/local/git"
)

// lookTimeout bounds finding out what became of an act that was cut short.
const lookTimeout = 15 * time.Second

// Actor acts on one working tree. It remembers what forges say about their
// repositories, so it should last for one run or flow.
type Actor struct {
	Repo *git.Repo

	engine    *engine.Engine
	described sync.Map
}

// New returns an actor for repo.
func New(eng *engine.Engine, repo *git.Repo) *Actor {
	return &Actor{Repo: repo.WatchedBy(eng), engine: eng}
}

// CheckText refuses steps that the log would have to redact: what is approved
// is what the log holds, and a credential has no place in history anyway.
func (a *Actor) CheckText(texts ...string) error {
	for _, text := range texts {
		if clean := a.engine.Redact(text); clean != text {
			return domain.Refuse("credential", "This text seems to hold a credential, shown here as [redacted]. Leave it out and try again:\n%s", clean)
		}
	}
	return nil
}
