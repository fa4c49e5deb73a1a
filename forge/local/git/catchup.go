package git

import (
	"context"
	"fmt"

	"docket/domain"
	"docket/domain/step"
)

// Conflicts is a merge that needs somebody to resolve it.
type Conflicts []domain.Path

func (c Conflicts) Error() string { return "the merge has conflicts in " + listPaths(c) }

// Refresh returns the tip of a remote's branch, or "", and brings its tracking branch there.
func (r *Repo) Refresh(ctx context.Context, on Target) (string, error) {
	tip, err := r.fetchTip(ctx, on.Remote, on.Branch)
	if tip == "" || err != nil {
		return "", err
	}
	if known, _ := r.Resolve(ctx, "refs/remotes/"+on.Remote+"/"+on.Branch); known != tip {
		// If another fetch holds the ref, that one brings it there.
		_, _ = r.git(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc",
			"--", on.Remote, step.BranchRef(on.Branch))
	}
	return tip, nil
}

// Combine returns the tree that merging theirs into ours gives, or fails with Conflicts.
// Absorbed are commits that theirs has taken in by a squash or a rebase. They count
// as merged, or ours would conflict with the copy of its own history.
func (r *Repo) Combine(ctx context.Context, ours, theirs string, absorbed ...string) (tree string, err error) {
	if theirs, err = r.absorb(ctx, step.Commit{}, theirs, absorbed); err != nil {
		return "", err
	}
	tree, conflicts, err := r.MergeTree(ctx, ours, theirs)
	if len(conflicts) > 0 {
		return "", Conflicts(conflicts)
	}
	return tree, err
}

// absorb returns a commit with the target's files that has the absorbed commits in its
// history too, which is the target itself if that has them.
func (r *Repo) absorb(ctx context.Context, c step.Commit, target string, absorbed []string) (string, error) {
	for _, commit := range absorbed {
		id, _ := r.Resolve(ctx, commit+"^{commit}")
		if has, _ := r.IsAncestor(ctx, commit, target); id != "" && !has {
			c.Merges = append(c.Merges, id)
		}
	}
	if len(c.Merges) == 0 {
		return target, nil
	}
	c.Tree = target + "^{tree}"
	return r.commitTree(ctx, c, target, "Mark the commits of the request beneath as merged\n", nil)
}

// Absorbing returns the commit to merge by hand in a target's place, so that only real
// conflicts show. It is empty if the target itself will do.
func (r *Repo) Absorbing(ctx context.Context, target Target, absorbed ...string) (string, error) {
	tip, err := r.Refresh(ctx, target)
	if tip == "" || err != nil {
		return "", err
	}
	setup, err := r.commitSetup(ctx)
	if err != nil {
		return "", err
	}
	id, err := r.absorb(ctx, step.Commit{Sign: setup.sign}, tip, absorbed)
	if id == tip {
		return "", err
	}
	return id, err
}

// MergeCommit makes the commit that Combine describes, signed if the user's are. No branch moves.
func (r *Repo) MergeCommit(ctx context.Context, message, ours, theirs string, absorbed ...string) (string, error) {
	tree, err := r.Combine(ctx, ours, theirs, absorbed...)
	if err != nil {
		return "", err
	}
	setup, err := r.commitSetup(ctx)
	if err != nil {
		return "", err
	}
	commit := step.Commit{Tree: tree, Merges: []string{theirs}, Sign: setup.sign, ForceUTF8: setup.forceUTF8}
	id, err := r.commitTree(ctx, commit, ours, message+"\n", nil)
	if ExitCode(err) > 0 {
		return "", domain.Refuse("no-commit", "%v", err)
	}
	return id, err
}

// PlanCatchUp works out the merge of a target into a remote's branch, which is at head. It returns
// nil if that has all of the target's commits, or has moved on, and fails with Conflicts.
func (r *Repo) PlanCatchUp(ctx context.Context, branch Target, head string, target Target, absorbed ...string) (*step.CatchUp, error) {
	remote, err := r.remote(ctx, branch.Remote)
	if err != nil {
		return nil, err
	}
	if tip, err := r.fetchTip(ctx, remote.pushAddresses()[0], branch.Branch); tip != head || err != nil {
		return nil, err
	}
	theirs, err := r.Refresh(ctx, target)
	if theirs == "" || err != nil {
		return nil, err
	}
	if current, err := r.IsAncestor(ctx, theirs, head); current || err != nil {
		return nil, err
	}
	s := &step.CatchUp{Copy: step.Copy{Remote: remote.Name, URLs: remote.PushURLs, Branch: branch.Branch, Head: head}, Target: target.Branch}
	if s.Commit, err = r.MergeCommit(ctx, fmt.Sprintf("Merge branch '%s' into %s", target.Branch, branch.Branch), head, theirs, absorbed...); err != nil {
		return nil, err
	}
	return s, nil
}

// Publish is Push for a commit that no local branch is at.
func (r *Repo) Publish(ctx context.Context, p step.Push) (Result, error) {
	remote, err := r.approvedRemote(ctx, p)
	if err != nil {
		return Result{}, err
	}
	printed, err := r.publish(ctx, p, remote)
	return Result{Output: printed.String()}, err
}
