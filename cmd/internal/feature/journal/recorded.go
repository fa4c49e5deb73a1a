package journal

import (
	"context"
	"slices"

	"docket/cmd/internal/engine"
	"docket/domain/journal"
	"docket/forge/local/worktree"
)

// Past is the journal of a session that no sidecar serves just now.
type Past struct {
	steps   *worktree.Journal
	session string
}

// Recorded returns what has been recorded of a session.
func Recorded(eng *engine.Engine, session string) Past { return Past{Open(eng), session} }

// Work is as a Journal's. Where the session has no step it knows of nothing, since
// all that the agent wrote would pass for the user's.
func (p Past) Work(ctx context.Context, top string) (worktree.Work, error) {
	history, err := p.steps.History(top)
	if err != nil || !slices.ContainsFunc(history, func(step journal.Step) bool { return step.Session == p.session }) {
		return worktree.Work{}, err
	}
	return p.steps.Work(ctx, top, p.session)
}
