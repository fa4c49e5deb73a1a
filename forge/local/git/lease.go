package git

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"docket/domain"
	forge "docket/domain/change"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// replacing returns the commits that p, which is no fast-forward, takes off the
// remote's branch. It refuses unless they are the user's to replace.
func (r *Repo) replacing(ctx context.Context, p step.Push, to Remote) ([]step.Original, error) {
	defaults, err := r.DefaultBranches(ctx, forge.Trunks)
	if err != nil || forge.IsTrunk(p.Branch) || slices.Contains(defaults, p.Branch) {
		return nil, cmp.Or(err, refuseNotForward(p))
	}
	if tip, err := r.fetchTip(ctx, to.pushAddresses()[0], p.Branch); tip != p.Expected || err != nil {
		return nil, cmp.Or(err, refuseRemoteMoved(p))
	}
	d, err := r.divergence(ctx, p)
	if err != nil {
		return nil, err
	} else if len(d.Leaving) > step.MaxRewritten {
		return nil, refuseNotForward(p)
	}
	replaced, err := d.Replaces()
	if err != nil {
		return nil, err
	}
	return replaced, r.CheckTargets(ctx, step.Rewrite{Head: p.Expected, Base: p.Commit, Targets: []string{p.Target}, Before: replaced})
}

func (r *Repo) divergence(ctx context.Context, p step.Push) (d step.Divergence, err error) {
	if d.User, err = r.userEmail(ctx); err != nil {
		return d, err
	}
	if d.Leaving, err = r.commits(ctx, oneTooMany, "--topo-order", "--cherry-mark", "--left-only", p.Expected+"..."+p.Commit); err != nil {
		return d, err
	}
	if d.Arriving, err = r.commits(ctx, "--cherry-mark", "--right-only", p.Expected+"..."+p.Commit, "^"+p.Target); err != nil {
		return d, err
	}
	for i, c := range d.Leaving { // A merge that git makes by itself holds nobody's work.
		if len(c.Parents) == 2 {
			tree, conflicts, _ := r.MergeTree(ctx, c.Parents[0], c.Parents[1]) // In doubt it does.
			d.Leaving[i].Duplicate = tree == c.Tree && len(conflicts) == 0
		}
	}
	d.Unseen, err = r.neverOn(ctx, p.Branch, p.Expected)
	return d, err
}

// neverOn returns the commits of tip that the branch has not had, as far back as its reflog goes.
func (r *Repo) neverOn(ctx context.Context, branch, tip string) (map[string]bool, error) {
	ref := step.BranchRef(branch)
	past, err := r.git(ctx, "rev-list", "--walk-reflogs", ref, "--")
	if err != nil {
		return nil, err
	}
	seen := "^" + strings.Join(append(lines(past), ref), "\n^") + "\n"
	out, err := r.Line(ctx, raw.Command{Args: []string{"rev-list", "--ignore-missing", tip, "--stdin", "--"}, Stdin: strings.NewReader(seen)})
	unseen := map[string]bool{}
	for _, id := range lines(out) {
		unseen[id] = true
	}
	return unseen, err
}

func refuseNotForward(p step.Push) error {
	return domain.Refuse("not-fast-forward", "The branch %s on %s has commits that yours lacks, and this push is never forced. Pull them first.", domain.OneLine(p.Branch), p.Remote)
}
