package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	made, from := c.Made(parent)
	if err := r.moveBranch(ctx, c.Branch, parent, id, made.LandArgs(from, id)); err != nil {
		return Result{}, err
	}
	// Once the branch has moved, a cancellation must not leave the index behind.
	result := Result{Warnings: r.followCommit(context.WithoutCancel(ctx), c)}
	if slices.Contains(c.Hooks, step.PostCommit) {
		result.afterHook(step.PostCommit)(r.Run(ctx, raw.Command{Args: step.HookArgs(step.PostCommit, "")}))
	}
	return result, nil
}

// moveBranch runs the command that takes the checked-out branch from one commit to another.
func (r *Repo) moveBranch(ctx context.Context, branch, from, to string, args []string) error {
	if err := r.realIndex().awaitUnlocked(ctx); err != nil {
		return err
	}
	if _, err := r.checkHead(ctx, step.Commit{Branch: branch}, from); err != nil {
		return err
	}
	if _, err := r.act(ctx, to, args); err != nil {
		if tip, _ := r.Resolve(context.WithoutCancel(ctx), step.BranchRef(branch)); tip != to {
			return err
		}
	}
	return nil
}

// afterHook takes the result of a hook that runs when the branch has moved.
func (r *Result) afterHook(hook string) func(Printed, error) {
	return func(printed Printed, err error) {
		r.Output = strings.TrimSpace(r.Output + "\n" + printed.String())
		if err != nil {
			r.Warnings = append(r.Warnings, "The commit was made, but its "+hook+" hook did not finish well.")
		}
	}
}

// followCommit brings the index in line with c, and ends the merge that it concludes. It returns warnings.
func (r *Repo) followCommit(ctx context.Context, c step.Commit) []string {
	if len(c.Merges) > 0 {
		return r.endMerge(ctx, c)
	}
	return r.updateIndex(ctx, c)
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
		_ = x.refreshOnly(ctx, c.Files) // The next git status does the same.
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
