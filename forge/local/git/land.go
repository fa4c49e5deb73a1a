package git

import (
	"context"
	"fmt"
	"slices"

	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// Result is what a step that succeeded has to add.
type Result struct {
	// Warnings name what went wrong after the act itself, and how to fix it.
	Warnings []string
	// Output is the end of what hooks and the remote printed.
	Output string
}

// Land moves c's branch from parent to id, which Build returned, brings the
// index in line and runs the post-commit hook. An error means that the branch
// did not move; trouble after that is a warning.
func (r *Repo) Land(ctx context.Context, c step.Commit, parent, id string) (Result, error) {
	if err := r.realIndex().awaitUnlocked(ctx); err != nil {
		return Result{}, err
	}
	c.NewBranch = false // Build has switched to it.
	if _, err := r.checkHead(ctx, c, parent); err != nil {
		return Result{}, err
	}
	// Once the branch has moved, a cancellation must not leave the index behind.
	finish := context.WithoutCancel(ctx)
	if _, err := r.act(ctx, id, c.LandArgs(parent, id)); err != nil {
		if tip, _ := r.Resolve(finish, step.BranchRef(c.Branch)); tip != id {
			return Result{}, err
		}
	}
	result := Result{Warnings: r.updateIndex(finish, c)}
	if slices.Contains(c.Hooks, step.PostCommit) {
		printed, err := r.Run(ctx, raw.Command{Args: step.HookArgs(step.PostCommit, "")})
		result.Output = printed.String()
		if err != nil {
			result.Warnings = append(result.Warnings, "The commit was made, but its post-commit hook did not finish well.")
		}
	}
	return result, nil
}

// updateIndex brings the real index in line with c, without which it would
// stage c's reverse. It returns warnings.
func (r *Repo) updateIndex(ctx context.Context, c step.Commit) []string {
	const attempts = 3
	x := r.realIndex()
	var err error
	for range attempts {
		if err = x.awaitUnlocked(ctx); err != nil {
			break
		}
		conflicts, carryErr := x.carry(ctx, c, supersedes)
		err = carryErr
		if err != nil {
			continue
		}
		_ = x.refresh(ctx) // The next git status does the same.
		if len(conflicts) == 0 {
			return nil
		}
		return []string{fmt.Sprintf("The commit overlaps what is staged for %s, which stays staged as it was. Check it with git diff --cached.", listPaths(conflicts))}
	}
	return []string{fmt.Sprintf("The commit was made, but the index still holds the old versions of its files. Run git restore --staged on them before you commit again. The cause: %v", err)}
}

// supersedes reports whether f replaces its staged version: it was taken whole,
// and nothing was staged for it since the proposal.
func supersedes(f step.File, staged entries) bool {
	return !f.Hunks && staged.fingerprint(f.Paths()...) == f.Index
}
