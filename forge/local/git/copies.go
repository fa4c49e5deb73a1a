package git

import (
	"context"
	"slices"

	"docket/domain/lineage"
	"docket/forge/local/internal/raw"
)

// Obtain fetches a commit that the repository lacks, whether or not a branch still leads
// to it, and reports whether it is there now. No ref changes.
func (r *Repo) Obtain(ctx context.Context, from Target, commit string) (bool, error) {
	if id, err := r.Resolve(ctx, commit+"^{commit}"); id != "" || err != nil {
		return id != "", err
	}
	_, err := r.git(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=", "--", from.Remote, commit)
	if err == nil {
		return true, nil
	}
	// A remote that gives out nothing by id may have it on the branch. One that cannot be reached fails here too.
	if _, err := r.fetchTip(ctx, from.Remote, from.Branch); err != nil {
		return false, err
	}
	id, err := r.Resolve(ctx, commit+"^{commit}")
	return id != "", err
}

// Covers reports whether head lacks no work of a commit's history: it has each commit or a
// rebased copy of it, apart from clean merges and the history of except. Both must be here.
func (r *Repo) Covers(ctx context.Context, head, commit string, except ...string) (bool, error) {
	if head == commit {
		return true, nil
	} else if both, err := r.Present(ctx, head, commit); len(both) < 2 {
		return false, err
	}
	lacking, err := r.commitsOnlyIn(ctx, commit, append([]string{head}, except...))
	if len(lacking) == 0 || err != nil {
		return err == nil, err
	}
	var changes []lineage.Commit
	for _, c := range lacking {
		if len(c.Parents) < 2 {
			changes = append(changes, c)
		} else if !r.isCleanMerge(ctx, c, nil) {
			return false, ctx.Err()
		}
	}
	others, err := r.commitsOnlyIn(ctx, head, []string{commit})
	if err != nil {
		return false, err
	}
	return r.haveCopies(ctx, changes, others)
}

func (r *Repo) commitsOnlyIn(ctx context.Context, tip string, others []string) ([]lineage.Commit, error) {
	return r.listCommits(ctx, raw.Command{}, slices.Concat([]string{"--ignore-missing", "--topo-order", tip, "--not"}, others, []string{"--"})...)
}

// haveCopies reports whether each commit has its like among the others, in author, date, subject and patch.
func (r *Repo) haveCopies(ctx context.Context, commits, others []lineage.Commit) (bool, error) {
	var ids []string
	births := map[string]bool{}
	for _, c := range commits {
		ids, births[c.Print().Birth] = append(ids, c.ID), true
	}
	for _, other := range others { // Most are the target's, whose diffs need not be read.
		if births[other.Print().Birth] {
			ids = append(ids, other.ID)
		}
	}
	prints, err := r.Prints(ctx, ids...)
	if err != nil || len(prints) != len(ids) {
		return false, err
	}
	likeness := func(p lineage.Print) string { return p.Birth + p.Heading + p.Patch }
	copied := map[string]bool{}
	for _, p := range prints[len(commits):] {
		copied[likeness(p)] = true
	}
	return !slices.ContainsFunc(prints[:len(commits)], func(p lineage.Print) bool { return !copied[likeness(p)] }), nil
}
