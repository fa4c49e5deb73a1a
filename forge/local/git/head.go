package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"docket/domain"
	"docket/forge/local/internal/raw"
	"docket/forge/local/locate"
)

// Head says what is checked out.
type Head struct {
	// Branch is the short name, or empty when HEAD is detached.
	Branch string
	// Commit is empty on a branch that has no commits yet.
	Commit string
}

// Head returns what is checked out.
func (r *Repo) Head(ctx context.Context) (Head, error) {
	// One process will do, unless the branch has no commits yet.
	out, _ := r.git(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
	if found := lines(out); len(found) == 3 && strings.HasPrefix(found[1], "refs/heads/") {
		return Head{Branch: strings.TrimPrefix(found[1], "refs/heads/"), Commit: found[0]}, nil
	}
	branch, err := r.Branch(ctx)
	if err != nil {
		return Head{}, err
	}
	id, err := r.Resolve(ctx, "HEAD")
	return Head{Branch: branch, Commit: id}, err
}

// Branch returns the short name of the one that is checked out, or "" if HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	ref, err := r.git(ctx, "symbolic-ref", "--quiet", "HEAD")
	if ExitCode(err) == 1 {
		return "", nil
	}
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// Resolve returns the id that a revision names, or "" if it names nothing.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	id, err := r.git(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision)
	if ExitCode(err) == 1 {
		return "", nil
	}
	return id, err
}

// IsAncestor reports whether descendant is the commit ancestor or has it in its
// history. A commit that the repository lacks is nobody's ancestor.
func (r *Repo) IsAncestor(ctx context.Context, ancestor, descendant string) (bool, error) {
	if id, err := r.Resolve(ctx, ancestor+"^{commit}"); id == "" {
		return false, err
	}
	return r.holds(ctx, "merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant)
}

// holds runs a command that answers no by exiting with 1.
func (r *Repo) holds(ctx context.Context, args ...string) (bool, error) {
	_, err := r.Run(ctx, raw.Command{Args: args})
	if ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// treeOf returns a commit's tree, or the empty tree for "".
func (r *Repo) treeOf(ctx context.Context, commit string) (string, error) {
	if commit == "" {
		return r.git(ctx, "hash-object", "-t", "tree", "--stdin")
	}
	return r.git(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

// refuseMidOperation stops a commit that would conclude or disturb a merge,
// rebase, cherry-pick or revert.
func (r *Repo) refuseMidOperation(ctx context.Context) error {
	operation, err := r.operation(ctx)
	if operation == "" {
		return err
	}
	return refuseOperation(operation)
}

func refuseOperation(operation string) error {
	return domain.Refuse("operation-in-progress", "A %s is in progress. Finish or abort it, as git status explains, then propose again.", operation)
}

func (r *Repo) operation(ctx context.Context) (string, error) {
	const picking = "cherry-pick or revert"
	for _, sign := range []struct{ file, operation string }{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase or git am"}, {"MERGE_HEAD", "merge"}, {"sequencer", picking},
		{"CHERRY_PICK_HEAD", picking}, {"REVERT_HEAD", picking},
	} {
		if _, err := os.Lstat(filepath.Join(r.GitDir, sign.file)); err == nil {
			return sign.operation, nil
		}
	}
	// The last two are refs, which are no files if the repository keeps its refs in tables.
	if !locate.Exists(filepath.Join(r.CommonDir, "reftable")) {
		return "", nil
	}
	found, err := r.git(ctx, "rev-list", "--no-walk", "--ignore-missing", "CHERRY_PICK_HEAD", "REVERT_HEAD", "--")
	if found == "" {
		return "", err
	}
	return picking, nil
}
