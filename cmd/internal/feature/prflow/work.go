package prflow

import (
	"context"

	"docket/domain"
	"docket/domain/journal"
	"docket/domain/journal/authorship"
	"docket/domain/prflow"
	"docket/forge/local/git"
	"docket/forge/local/worktree"
)

// Journal knows what the agent has changed.
type Journal interface {
	Work(ctx context.Context, top string) (worktree.Work, error)
	// Give makes the user's changes to the files, so far, the agent's.
	Give(ctx context.Context, top string, paths []domain.Path) error
	StepsOf(callID string) []journal.Step
	// During runs work of Docket's own whose changes to files are not the user's.
	During(ctx context.Context, top, what string, work func() error) error
}

// work is the uncommitted changes that the flow may publish, and those that it may not.
type work struct {
	git.Work
	// Users lists the files that hold changes which are not the agent's, and
	// Entangled those in which the agent's cannot be told from them.
	Users, Entangled []domain.Path
}

// workIn sorts the changes in a working tree. The grant is nil before there is one.
func (f *Flow) workIn(ctx context.Context, repo *git.Repo, grant *prflow.Granted) (w work, err error) {
	all, err := f.journal.Work(ctx, repo.Top)
	if err != nil {
		return w, err
	}
	var portions []git.Portion
	for _, file := range all.Files {
		own, whole, some := agentsVersion(file)
		if !whole {
			w.Users = append(w.Users, file.Path)
		}
		switch {
		case file.Tangled, some && !whole && (own.Opaque || !own.Exists), file.User && grant != nil && grant.MayHaveMissed(file.Path):
			w.Entangled = append(w.Entangled, file.Path)
		case whole:
			portions = append(portions, git.Portion{Path: file.Path, Tracked: file.Tracked})
		case some:
			portions = append(portions, git.Portion{Path: file.Path, Tracked: file.Tracked, Text: &own.Text, Executable: own.Executable})
		}
	}
	w.Work, err = repo.Gather(ctx, portions)
	for _, folder := range all.Installed {
		w.Flagged[folder] = "looks like build output"
	}
	return w, err
}

// agentsVersion returns the file with only the agent's changes, whether those are all
// of its changes, and whether there are any. What changed during a call counts as
// the agent's, and what changed between calls never does.
func agentsVersion(file worktree.File) (_ authorship.Content, whole, some bool) {
	if file.InBackground {
		return file.Own, false, file.Agent
	}
	return file.Claimable, !file.User, file.Agent || file.Unclear
}
