package git

import (
	"context"
	"slices"
	"strings"

	"docket/forge/local/internal/raw"
)

// Worktrees returns the top folder of every working tree of the repository,
// this one first.
func (r *Repo) Worktrees(ctx context.Context) ([]string, error) {
	out, err := r.Output(ctx, raw.Command{Args: []string{"worktree", "list", "--porcelain", "-z"}})
	folders := []string{r.Top}
	for _, field := range split(out, "\x00") {
		if folder, ok := strings.CutPrefix(field, "worktree "); ok && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders, err
}

// LinkedTo returns the git folder of a linked worktree's main clone, and "" for any other.
func (r *Repo) LinkedTo() string {
	if r == nil || r.GitDir == r.CommonDir {
		return ""
	}
	return r.CommonDir
}
