package worktree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
)

// selection says which of a call's changes so far become a step.
type selection struct {
	// next is the command that is about to run, if only what it would discard is wanted.
	next *footprint.Footprint
}

var everything selection

// cutting gathers the parts of one step.
type cutting struct {
	*Journal
	selection
	own   *Recording
	parts []journal.Part
}

// cut stores what has changed since the recording began, or since the last cut, if anything has.
func (j *Journal) cut(ctx context.Context, r *Recording, which selection) (steps []journal.Step, err error) {
	c := cutting{Journal: j, selection: which, own: r}
	for _, before := range r.States {
		if stillThere(before.Repo) {
			err = errors.Join(err, c.cutTree(ctx, before))
		} else if which == everything {
			err = errors.Join(err, c.cutRemains(ctx, before))
		}
	}
	if len(c.parts) == 0 {
		return nil, err
	}
	step := j.newStep("step", r.Step)
	step.Parts = c.parts
	if failed := j.add(step, r.Project); failed != nil {
		return nil, errors.Join(err, failed)
	}
	return []journal.Step{step}, err
}

func (c *cutting) cutTree(ctx context.Context, before *state) error {
	t, call := c.tree(before.Repo), c.own.Footprint
	if c.next != nil {
		call = *c.next
	}
	after, err := t.glance(ctx, call.Reach)
	if err != nil || c.next == nil && after.unchangedSince(before) {
		return err
	} else if err := t.fill(ctx, after, call, c.next != nil); err != nil {
		return err
	}
	if c.next != nil {
		before.adopt(after)
	}
	all, err := t.compare(ctx, before, after)
	if err != nil || all.Empty() {
		return err
	}
	all.Files = slices.DeleteFunc(all.Files, func(change journal.Change) bool { return c.belongsInside(t, change.Path) })
	if c.next != nil {
		all = doomed(all, before, after, *c.next)
	}
	if c.own.FilesOnly {
		all = journal.Part{Top: all.Top, From: all.From, To: all.From, Files: all.Files}
	}
	part, err := c.withoutForeign(c.own, c.share(ctx, t, all, before, after))
	if err != nil || part.Empty() {
		return err
	}
	err = t.complete(ctx, &part, before, after, c.own.Call)
	c.parts = append(c.parts, part)
	for _, open := range c.open {
		if s := open.stateOf(t.Top); s != nil {
			s.absorb(part, after)
		}
	}
	return err
}

// belongsInside reports whether a path is that of an inner working tree with a record of its own.
func (c *cutting) belongsInside(t *tree, p domain.Path) bool {
	for folder := range journal.Above(p) {
		if s := c.own.stateOf(t.abs(folder)); s != nil && (stillThere(s.Repo) || s.Repo.GitDir != s.Repo.CommonDir) {
			return true
		}
	}
	return false
}

// doomed returns the files that the call has written and that next would discard.
func doomed(all journal.Part, before, after *state, next footprint.Footprint) journal.Part {
	runs := next.GitIn(all.Top)
	return journal.Part{Top: all.Top, From: before.Head, To: before.Head, Files: slices.DeleteFunc(all.Files, func(c journal.Change) bool {
		_, tracked := after.Index[c.Path]
		path := all.Top + "/" + string(c.Path)
		discarded := tracked && runs.DoTo(footprint.Rewrites, path) || next.Deletes.Cover(path) ||
			(after.isUntracked(c.Path) || c.Ignored) && runs.DoTo(footprint.Cleans, path)
		return !c.After.IsFile() || !discarded
	})}
}

// share returns this call's share of the changes. It leaves to each call in progress
// those that are certainly its own, and leaves out those that another process has recorded.
func (c *cutting) share(ctx context.Context, t *tree, all journal.Part, before, after *state) journal.Part {
	attribute := func(p journal.Part, r *Recording) journal.Part {
		return journal.Attribute(p, r.Footprint, t.evidence(ctx, p, before, after, r.Footprint))
	}
	own := attribute(all, c.own)
	for _, other := range c.open {
		if _, unclear := own.Split(); other != c.own && !unclear.Empty() && other.stateOf(t.Top) != nil {
			theirs, _ := attribute(madeSince(other.stateOf(t.Top), before, unclear), other).Split()
			own, other.owes = own.Without(theirs), other.owes || !theirs.Empty()
		}
	}
	if _, unclear := own.Split(); !unclear.Empty() {
		meanwhile, _ := c.store.Steps(t.Top, c.own.Began) // Without them a change is only recorded twice.
		for _, step := range meanwhile {
			for _, p := range step.Parts {
				if p.Top == t.Top && step.Session != c.own.Step.Session {
					own = own.Without(p)
				}
			}
		}
	}
	return own
}

// madeSince leaves out the changes from before that were there already in another state.
func madeSince(other, before *state, p journal.Part) journal.Part {
	earlier := func(theirs, ours names) func(journal.Move) bool {
		return func(m journal.Move) bool { return theirs[m.Name] != ours[m.Name] }
	}
	p.Files = slices.DeleteFunc(p.Files, func(c journal.Change) bool {
		return !other.Files[c.Path].same(before.Files[c.Path]) && other.Files[c.Path].Version != c.Before
	})
	p.Index, p.Config = slices.DeleteFunc(p.Index, earlier(other.Index, before.Index)), slices.DeleteFunc(p.Config, earlier(other.Config, before.Config))
	p.Refs, p.Stash = slices.DeleteFunc(p.Refs, earlier(other.Refs.Refs, before.Refs.Refs)), slices.DeleteFunc(p.Stash, earlier(other.Refs.Stash, before.Refs.Stash))
	if other.Head != before.Head {
		return journal.Part{Top: p.Top, From: p.To, To: p.To}
	}
	return p
}

// cutRemains records a working tree that is no longer one.
func (c *cutting) cutRemains(ctx context.Context, before *state) (err error) {
	t := c.tree(before.Repo)
	part := journal.Part{Top: t.Top, From: before.Head, To: before.Head}
	switch {
	case t.GitDir != t.CommonDir && !exists(t.Top) && exists(t.CommonDir):
		part, err = t.removedWorktree(ctx, before)
	case slices.ContainsFunc(c.parts, func(p journal.Part) bool { return changes(p, relativeTo(p.Top, t.Top)) }):
		return nil // The working tree around it has saved it whole.
	default:
		after := &state{Files: map[domain.Path]file{}}
		if err = t.lookAgain(before, after, nil); err == nil {
			part.Files, err = t.compareFiles(ctx, &state{Reach: footprint.Named, Files: before.Files}, after, nil)
		}
		part = journal.Attribute(part, footprint.Footprint{Removes: c.own.Footprint.Removes}, journal.Evidence{})
	}
	if !part.Empty() {
		c.parts = append(c.parts, part)
	}
	return err
}

func changes(p journal.Part, path string) bool {
	return slices.ContainsFunc(p.Files, func(c journal.Change) bool { return string(c.Path) == path })
}

// relativeTo returns "" for a path that is not inside top.
func relativeTo(top, path string) string {
	if rest, inside := strings.CutPrefix(path, top+"/"); inside {
		return rest
	}
	return ""
}

// removedWorktree returns the change from a linked worktree to a new checkout of
// its commit, which is where an undo will start from.
func (t *tree) removedWorktree(ctx context.Context, before *state) (journal.Part, error) {
	main := t.common()
	part := journal.Part{Top: t.Top, From: before.Head, To: before.Head, RemovedFrom: t.CommonDir}
	was := map[domain.Path]journal.Version{}
	var paths []domain.Path
	for p, f := range before.Files {
		if _, listed := before.Index[p]; f.IsFile() || listed {
			was[p], paths = f.Version, append(paths, p)
		}
	}
	fresh, err := main.committed(ctx, before.Head.Commit, paths)
	if err != nil {
		return part, err
	}
	part.Files = journal.Changes(was, fresh)
	for i := range part.Files {
		part.Files[i].Cause = journal.Moved
	}
	part.Index = journal.Moves(before.Index, before.Committed)
	return part, main.saveStaged(ctx, &part, before)
}

// common returns the repository's main working tree, which outlives linked ones.
func (t *tree) common() *tree {
	repo, found := around(t.CommonDir)
	if !found || repo.CommonDir != t.CommonDir {
		repo.Top, repo.GitDir, repo.CommonDir = t.CommonDir, t.CommonDir, t.CommonDir
	}
	return newTree(repo, t.store)
}
