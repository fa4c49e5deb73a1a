package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/step"
)

// Recorder runs work that can edit files, and returns the journal's steps for that.
type Recorder func(work func() error) (steps []string, err error)

// Try runs the hooks of a plan's commits, in order, and returns the plan as they
// leave it. It makes no commit, and leaves the branch and the index alone. The
// files that the hooks edit stay edited, also after an error. If that is one
// commit's, the plan holds the commits that were reached.
//
// Hooks that saw their commit as it will be made do not run again. They cannot
// be shown a branch, or a first commit, that does not exist yet.
func (r *Repo) Try(ctx context.Context, plan step.Plan, record Recorder) (step.Plan, error) {
	first := plan.Commits[0]
	p, err := r.resumePlanner(ctx, first)
	if err != nil {
		return step.Plan{}, err
	}
	defer p.index.discard()
	for i, c := range plan.Commits {
		faithful := !first.NewBranch && (first.Parent != "" || c.Number == 1)
		if err := p.try(ctx, c, first.Parent, faithful, record); err != nil {
			return p.reached(ctx, step.Plan{Commits: plan.Commits[:i+1], Left: plan.Left}), fmt.Errorf("commit %d: %w", c.Number, err)
		}
	}
	if _, err := r.checkHead(ctx, first, first.Parent); err != nil {
		return step.Plan{}, err
	}
	for _, c := range p.commits { // A later commit's hooks may have edited an earlier one's files.
		for i, f := range c.Files {
			c.Files[i].Disk = r.fingerprint(f.Paths()...)
		}
	}
	if err := p.noteUnstaged(ctx, p.commits, plan); err != nil {
		return step.Plan{}, err
	}
	p.changes, err = r.status(ctx)
	return p.plan(), err
}

// reached returns the commits whose hooks have run, or none if it cannot tell what those have staged.
func (p *planner) reached(ctx context.Context, planned step.Plan) step.Plan {
	commits := slices.Clone(planned.Commits)
	if p.noteUnstaged(context.WithoutCancel(ctx), commits, planned) != nil {
		return step.Plan{}
	}
	return step.Plan{Commits: commits}
}

// noteUnstaged marks the files that were planned whole, and now differ from what the hooks have staged.
func (p *planner) noteUnstaged(ctx context.Context, tried []step.Commit, planned step.Plan) error {
	modified, err := p.index.modified(ctx)
	whole := map[domain.Path]bool{}
	for _, c := range planned.Commits {
		for _, f := range c.Files {
			whole[f.Path] = !f.Hunks && !slices.Contains(planned.Left, f.Path)
		}
	}
	for i, c := range tried {
		for _, f := range c.Files {
			if modified[f.Path] && whole[f.Path] {
				tried[i].Trial.Unsure = append(tried[i].Trial.Unsure, f.Path)
			}
		}
	}
	return err
}

// CommittedSince returns the paths in which HEAD differs from a tree.
func (r *Repo) CommittedSince(ctx context.Context, tree string) ([]domain.Path, error) {
	deltas, err := r.between(ctx, tree, "HEAD")
	return pathsOf(deltas), err
}

func (p *planner) try(ctx context.Context, c step.Commit, head string, faithful bool, record Recorder) (err error) {
	if err := p.carryOver(ctx, c); err != nil {
		return err
	}
	c.Base = p.next.Base
	if c.Tree, err = p.index.writeTree(ctx); err != nil {
		return err
	}
	var built Built
	c.Trial.Steps, err = record(func() (err error) {
		built, err = p.hooksOn(ctx, c, head)
		return err
	})
	if err != nil {
		return err
	}
	if c.Trial.Edited, err = p.editedSince(ctx, c.Tree); err != nil {
		return err
	}
	if c.Trial.Output = built.Output; faithful {
		c.Message, c.FromHooks = built.Message, true
	}
	p.searchUntil = time.Now().Add(searchTime) // The hooks have had the time that was meant for it.
	if err := p.recommit(ctx, c); err != nil || len(p.commits) == c.Number {
		return err
	}
	return domain.Refuse("empty-commit", "Its hooks take back all that it changes. Leave it out.")
}

func (p *planner) editedSince(ctx context.Context, tree string) (paths []domain.Path, err error) {
	now, err := p.repo.staged(ctx, p.index.env(), tree)
	return slices.Sorted(maps.Keys(now)), err
}

// hooksOn runs c's hooks on the private index. Some formatters, such as those of
// the pre-commit framework, fail when they have edited a file; they get a second
// run, on their own result.
func (p *planner) hooksOn(ctx context.Context, c step.Commit, head string) (Built, error) {
	author, err := p.repo.author(ctx)
	if err != nil {
		return Built{}, err
	}
	env := slices.Concat(author, p.index.env())
	if c.Follows && head != "" {
		disguise, remove, err := p.repo.disguise(ctx, head, c.Base)
		if err != nil {
			return Built{}, err
		}
		defer remove()
		env = append(env, disguise)
	}
	if err := p.index.refresh(ctx); err != nil {
		return Built{}, err
	}
	partial, err := p.index.modified(ctx)
	if err != nil {
		return Built{}, err
	}
	var built Built
	pass := func() (err error) { built, err = p.repo.passHooks(ctx, c, env); return err }
	err = p.index.keepingSaves(ctx, c, partial, pass)
	if failedPreCommit(err) && p.takeEdits(ctx, c, partial) {
		err = p.index.keepingSaves(ctx, c, partial, pass)
	}
	if failedPreCommit(err) { // What it has staged is no sign of whose an edit is.
		return built, errors.Join(err, p.index.reset(context.WithoutCancel(ctx), c.Tree))
	}
	return built, err
}

func failedPreCommit(err error) bool {
	failure, ok := errors.AsType[*HookFailure](err)
	return ok && failure.Hook == step.PreCommit
}

// takeEdits stages again those of c's whole files that have been edited, and reports whether there were any.
func (p *planner) takeEdits(ctx context.Context, c step.Commit, partial map[domain.Path]bool) bool {
	modified, _ := p.index.modified(ctx) // The hook's own failure says more.
	var edited []domain.Path
	for _, f := range c.Files {
		if modified[f.Path] && !partial[f.Path] && p.repo.isFile(f.Path) {
			edited = append(edited, f.Path)
		}
	}
	return len(edited) > 0 && p.index.add(ctx, edited) == nil && p.index.refresh(ctx) == nil
}

// TryMessage runs only c's message hooks, and returns the message that they leave.
func (r *Repo) TryMessage(ctx context.Context, c step.Commit) (string, error) {
	c.FromHooks, c.Hooks = false, slices.DeleteFunc(slices.Clone(c.Hooks), func(hook string) bool { return hook == step.PreCommit })
	x, err := r.privateIndex(ctx, c.Tree)
	if err != nil {
		return "", err
	}
	defer x.discard()
	author, err := r.author(ctx)
	if err != nil {
		return "", err
	}
	built, err := r.passHooks(ctx, c, slices.Concat(author, x.env()))
	return built.Message, err
}
