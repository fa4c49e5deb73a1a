package git

import (
	"context"
	"slices"
	"strings"
	"sync"

	"docket/domain/lineage"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// mostUpdates bounds how many BeneathUpdates looks through.
const mostUpdates = 50

// BeneathUpdates returns the commits, newest first, from which a remote's branch came to head by nothing
// but clean merges of the target, or a clean rebase onto it. It looks no further back than since.
func (r *Repo) BeneathUpdates(ctx context.Context, branch Target, head, since string, target func() (Target, error), absorbed ...string) (beneath []string, _ error) {
	if there, err := r.Obtain(ctx, branch, head); !there {
		return nil, err
	}
	targetTip := sync.OnceValues(func() (string, error) {
		on, err := target()
		if err != nil {
			return "", err
		}
		return r.Refresh(ctx, on)
	})
	for head != since && len(beneath) < mostUpdates {
		before, err := r.beforeUpdate(ctx, head, since, targetTip, absorbed)
		if before == "" || err != nil {
			return beneath, err
		}
		head, beneath = before, append(beneath, before)
	}
	return beneath, nil
}

// beforeUpdate returns the commit of which head is an update, or "" if it is none.
func (r *Repo) beforeUpdate(ctx context.Context, head, since string, targetTip func() (string, error), absorbed []string) (string, error) {
	found, err := r.listCommits(ctx, raw.Command{}, "--max-count=1", head, "--")
	if err != nil {
		return "", err
	}
	c := found[0]
	if len(c.Parents) == 1 {
		if added, err := r.IsAncestor(ctx, since, head); added || err != nil {
			return "", err
		}
	}
	tip, err := targetTip()
	if tip == "" || err != nil {
		return "", err
	} else if len(c.Parents) == 2 {
		if ofTarget, err := r.IsAncestor(ctx, c.Parents[1], tip); !ofTarget || !r.isCleanMerge(ctx, c, absorbed) {
			return "", err
		}
		return c.Parents[0], nil
	}
	if rebased, err := r.isCleanRebase(ctx, head, since, tip, absorbed); !rebased {
		return "", err
	}
	return since, nil
}

func (r *Repo) isCleanMerge(ctx context.Context, c lineage.Commit, absorbed []string) bool {
	return len(c.Parents) == 2 && r.mergesTo(ctx, c.ID, c.Parents[0], c.Parents[1], absorbed)
}

// isCleanRebase reports whether head has just the files that a merge of the target into old
// would have, and adds to the target only copies of old's commits.
func (r *Repo) isCleanRebase(ctx context.Context, head, old, target string, absorbed []string) (bool, error) {
	onto, _ := r.git(ctx, "merge-base", head, target) // Unrelated histories have none.
	if onto == "" || !r.mergesTo(ctx, head, old, onto, absorbed) {
		return false, ctx.Err()
	}
	return r.Covers(ctx, old, head, onto)
}

// mergesTo reports whether a commit's files are just what git makes of two others.
func (r *Repo) mergesTo(ctx context.Context, commit, ours, theirs string, absorbed []string) bool {
	tree, err := r.treeOf(ctx, commit)
	clean, _ := r.Combine(ctx, ours, theirs, absorbed...) // With conflicts there is none.
	return err == nil && clean == tree || len(absorbed) > 0 && r.mergesTo(ctx, commit, ours, theirs, nil)
}

// Follow returns a commit with all of head and what tip adds to old, of which head is an update, or fails
// with Conflicts. After a rebase it copies tip's commits, so that the branch does not hold old's twice.
func (r *Repo) Follow(ctx context.Context, mergeMessage, tip, old, head string) (string, error) {
	own, err := r.commitsOnlyIn(ctx, tip, []string{old})
	if err != nil {
		return "", err
	}
	if merged, _ := r.IsAncestor(ctx, old, head); merged || slices.ContainsFunc(own, func(c lineage.Commit) bool { return len(c.Parents) != 1 }) {
		return r.MergeCommit(ctx, mergeMessage, tip, head, old)
	}
	for _, c := range slices.Backward(own) {
		if head, err = r.copyOnto(ctx, c, head); err != nil {
			return "", err
		}
	}
	return head, nil
}

func (r *Repo) copyOnto(ctx context.Context, c lineage.Commit, onto string) (string, error) {
	tree, err := r.Combine(ctx, c.ID, onto, c.Parents[0])
	if err != nil {
		return "", err
	}
	setup, err := r.commitSetup(ctx)
	if err != nil {
		return "", err
	}
	out, err := r.git(ctx, "rev-list", "--max-count=1", "--no-commit-header", "--encoding=UTF-8", "--date=raw",
		"--format=GIT_AUTHOR_NAME=%an%x00GIT_AUTHOR_EMAIL=%ae%x00GIT_AUTHOR_DATE=%ad%x00%B", c.ID, "--")
	if err != nil {
		return "", err
	}
	fields := strings.SplitN(out, nul, 4)
	return r.commitTree(ctx, step.Commit{Tree: tree, Sign: setup.sign, ForceUTF8: setup.forceUTF8}, onto, strings.TrimRight(fields[3], "\n")+"\n", fields[:3])
}
