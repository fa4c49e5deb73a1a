package git

import (
	"context"

	"docket/domain/step"
)

// StartBranch creates a branch at start and switches to it. Git carries the
// uncommitted changes over, or refuses.
func (r *Repo) StartBranch(ctx context.Context, name, start string) error {
	_, err := r.git(ctx, append(step.Commit{Branch: name}.SwitchArgs(), "--no-overwrite-ignore", start)...)
	return err
}

// Subject returns the first line of a commit's message.
func (r *Repo) Subject(ctx context.Context, revision string) (string, error) {
	return r.git(ctx, "rev-list", "--max-count=1", "--no-commit-header", "--format=%s", "--end-of-options", revision, "--")
}

// CountUnpushed counts the commits up to tip that no remote is known to have.
func (r *Repo) CountUnpushed(ctx context.Context, tip string) (int, error) {
	ids, err := r.git(ctx, "rev-list", tip, "--not", "--remotes", "--")
	return len(lines(ids)), err
}
