package git

import (
	"context"

	"docket/domain"
	"docket/forge/local/internal/raw"
)

// MergeTree merges two commits as git merge would, and touches no file, index or
// ref. It returns the tree, which is of no use if there are conflicts.
func (r *Repo) MergeTree(ctx context.Context, ours, theirs string) (tree string, conflicts []domain.Path, err error) {
	return r.mergeTree(ctx, "--end-of-options", ours, theirs)
}

func (r *Repo) mergeTree(ctx context.Context, args ...string) (tree string, conflicts []domain.Path, err error) {
	out, err := r.Output(ctx, raw.Command{Args: append([]string{"merge-tree", "--write-tree", "--no-messages", "--name-only", "-z"}, args...)})
	records := split(out, nul)
	if len(records) == 0 || err != nil && ExitCode(err) != 1 {
		return "", nil, err
	}
	for _, name := range records[1:] {
		conflicts = append(conflicts, domain.Path(name))
	}
	if err != nil && len(conflicts) == 0 { // A conflict between renamed folders names no file.
		conflicts = []domain.Path{"."}
	}
	return records[0], conflicts, nil
}
