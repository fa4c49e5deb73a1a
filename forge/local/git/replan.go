package git

import (
	"context"

	"docket/domain"
	"docket/domain/step"
)

// Replan offers the commits that remain of an earlier plan afresh, on the
// current HEAD. Each is carried over as a patch, and one that no longer changes
// anything is dropped.
//
// With the change that hooks made to remaining[0], the first commit is their
// result. With nil, a proposed file that was edited since is refused.
func (r *Repo) Replan(ctx context.Context, remaining []step.Commit, hooked *HookChange) (step.Plan, error) {
	if len(remaining) == 0 {
		return step.Plan{}, refuseNothingRemains()
	}
	p, err := r.resumePlanner(ctx, remaining[0])
	if err != nil {
		return step.Plan{}, err
	}
	defer p.index.discard()
	for i, c := range remaining {
		if hooked == nil {
			err = r.CheckWorkingFiles(c)
		} else if i == max(hooked.Number-1, 0) {
			c.Tree, c.Message, c.FromHooks = hooked.Tree, hooked.Message, true
		}
		if err == nil {
			err = p.redo(ctx, c)
		}
		if err != nil {
			return step.Plan{}, err
		}
	}
	if len(p.commits) == 0 {
		return step.Plan{}, refuseNothingRemains()
	}
	return p.plan(), nil
}

func refuseNothingRemains() error {
	return domain.Refuse("nothing-remains", "The branch already has everything that was proposed. Start afresh to commit other changes.")
}

func (r *Repo) resumePlanner(ctx context.Context, first step.Commit) (*planner, error) {
	head, err := r.Head(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkBranch(head, first); err != nil {
		return nil, err
	}
	if err := r.checkMerge(ctx, first); err != nil {
		return nil, err
	}
	return r.newPlanner(ctx, first.Branch)
}

func (p *planner) redo(ctx context.Context, c step.Commit) error {
	if err := p.carryOver(ctx, c); err != nil {
		return err
	}
	return p.recommit(ctx, c)
}

// carryOver puts the change that c makes into the private index.
func (p *planner) carryOver(ctx context.Context, c step.Commit) error {
	conflicts, err := p.index.carry(ctx, c, func(step.File, entries) bool { return false })
	if err != nil {
		return err
	}
	// A file that was meant whole can be taken from disk, where a formatter's
	// work and the rest of the edits have already met.
	files := filesByPath(c.Files)
	for _, name := range conflicts {
		if files[name].Hunks {
			return domain.Refuse("stale-hunks", "The hunks for %s no longer apply. Propose the remaining commits again.", name)
		}
	}
	return p.index.add(ctx, conflicts)
}

// recommit adds what the private index holds to the plan, in c's place.
func (p *planner) recommit(ctx context.Context, c step.Commit) error {
	files, hunked := filesByPath(c.Files), map[domain.Path]bool{}
	for name, f := range files {
		hunked[name] = f.Hunks
	}
	p.partial, p.next.FromHooks, p.next.Trial = true, c.FromHooks && c.Base == p.next.Base, c.Trial
	p.next.Into = c.Into
	made, err := p.commit(ctx, c.Message, hunked)
	if made {
		again := p.commits[len(p.commits)-1].Files
		for i, f := range again {
			again[i].Whose = files[f.Path].Whose
		}
	}
	return err
}
