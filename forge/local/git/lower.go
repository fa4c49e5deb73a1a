package git

import (
	"cmp"
	"context"

	"docket/domain"
	"docket/domain/step"
)

// Preview returns the commit that would take the work, or nil if there is none.
func (r *Repo) Preview(ctx context.Context, work Work) (*step.Commit, error) {
	if len(work.Paths) == 0 {
		return nil, nil
	}
	work.Draft.Message = "Preview"
	plan, err := r.Plan(ctx, []step.Draft{work.Draft}, "")
	if err != nil {
		return nil, err
	}
	return &plan.Commits[0], nil
}

// Without returns the work less an earlier Preview's, in the files that pass a test.
// It refuses if the two cannot be told apart.
func (r *Repo) Without(ctx context.Context, work Work, earlier *step.Commit, wanted func(domain.Path) bool) (Work, error) {
	rest := Work{Draft: step.Draft{Whole: true}, Flagged: work.Flagged}
	all, err := r.Preview(ctx, work)
	if all == nil {
		return rest, err
	}
	tree, err := r.subtract(ctx, *all, earlier)
	if err != nil {
		return rest, err
	}
	whole := map[domain.Path]bool{}
	for _, name := range work.Draft.Files {
		whole[name] = true
	}
	partial, err := r.between(ctx, tree, all.Tree)
	if err != nil {
		return rest, err
	}
	for _, d := range partial {
		delete(whole, d.Path)
	}
	deltas, err := r.between(ctx, all.Base, tree)
	for _, d := range deltas {
		switch {
		case !wanted(d.Path):
			continue
		case whole[d.Path]:
			rest.Draft.Files = append(rest.Draft.Files, d.Path)
		default:
			rest.Draft.Versions = append(rest.Draft.Versions, step.Version{Path: d.Path, Mode: d.after.mode, Blob: d.after.id})
		}
		rest.Paths = append(rest.Paths, d.Path)
	}
	return rest, err
}

// subtract returns HEAD's tree with what all has beyond earlier, which may be from an older HEAD.
func (r *Repo) subtract(ctx context.Context, all step.Commit, earlier *step.Commit) (string, error) {
	if earlier == nil {
		return all.Tree, nil
	}
	tree, conflicts, err := r.carryOver(ctx, earlier.Base, earlier.Tree, all.Base)
	if err == nil && len(conflicts) == 0 {
		tree, conflicts, err = r.carryOver(ctx, tree, all.Tree, all.Base)
	}
	if len(conflicts) > 0 {
		return "", domain.Refuse("fix-overlaps", "The fix overlaps your earlier uncommitted work on %s, so nothing was published.", listPaths(conflicts))
	}
	return tree, err
}

// PlanFor has a commit that is planned on HEAD made on a branch beneath instead.
func (r *Repo) PlanFor(ctx context.Context, c step.Commit, branch string) (step.Commit, error) {
	tip, err := r.Resolve(ctx, step.BranchRef(branch))
	if tip == "" {
		return c, cmp.Or(err, domain.Refuse("no-branch", "The clone no longer has the branch %s. Fetch it, and run git switch to work there.", domain.OneLine(branch)))
	} else if err := r.refuseInOtherTree(ctx, branch); err != nil {
		return c, err
	}
	had, err := r.treeOf(ctx, tip)
	if err != nil {
		return c, err
	}
	tree, conflicts, err := r.carryOver(ctx, c.Base, c.Tree, had)
	if len(conflicts) > 0 {
		return c, domain.Refuse("fix-overlaps", "The fix does not apply to %s, as a change above it touches the same place in %s. Nothing was published.",
			domain.OneLine(branch), listPaths(conflicts))
	}
	if had == tree && err == nil {
		return c, domain.Refuse("nothing-remains", "%s has that change already.", domain.OneLine(branch))
	}
	c.For = &step.Lower{Branch: branch, Parent: tip, Tree: tree}
	return c, err
}

// carryOver makes the change between two trees in a third, all given by id. Git 2.39 merges only
// commits, so it makes three that nothing refers to.
func (r *Repo) carryOver(ctx context.Context, from, to, onto string) (tree string, conflicts []domain.Path, err error) {
	if from == onto {
		return to, nil, nil
	}
	const nobody = "Docket <> 0 +0000"
	scratch := newPack(from)
	base := scratch.addCommit(from, nil, nobody, nobody, "")
	ours, theirs := scratch.addCommit(onto, []string{base}, nobody, nobody, ""), scratch.addCommit(to, []string{base}, nobody, nobody, "")
	if err := r.store(ctx, scratch, step.StoreArgs()); err != nil {
		return "", nil, err
	}
	return r.MergeTree(ctx, ours, theirs)
}

func (r *Repo) refuseInOtherTree(ctx context.Context, branch string) error {
	folder, err := r.git(ctx, "for-each-ref", "--format=%(worktreepath)", step.BranchRef(branch))
	if folder != "" && folder != r.Top {
		return domain.Refuse("checked-out-elsewhere", "%s is checked out in %s.", domain.OneLine(branch), domain.OneLine(folder))
	}
	return err
}
