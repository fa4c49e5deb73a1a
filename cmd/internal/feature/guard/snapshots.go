package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"docket/cmd/internal/engine"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/forge/local/git"
	"docket/forge/local/snapshot"
)

// snapshots are those of one command, by working tree.
type snapshots struct {
	saving sync.Mutex
	taken  map[string][]*snapshot.Taken
}

// atStake notes what an act would destroy, and what of that cannot be saved.
func (v *survey) atStake(ctx context.Context, f *guard.Finding) {
	if !f.Risk.Has(classify.Saveable) {
		return
	}
	dir := cmp.Or(f.Worktree, f.Dir, v.dir)
	repo := v.open(ctx, dir)
	if repo == nil {
		f.Unsaved = []string{"its changes in " + dir}
		return
	} else if !f.Risk.Has(classify.Edits | classify.Untracked) {
		return
	}
	if unsaved, err := snapshot.Unsaved(ctx, repo); err == nil && unsaved != "" { // An error recurs in save.
		f.Unsaved = []string{unsaved}
	}
	if f.Kind == classify.Discard && f.Dir != "" {
		if edited, untracked, err := snapshot.Count(ctx, repo, f.Dir, f.Paths); err == nil {
			f.Act = f.Counted(edited, untracked)
		}
	}
}

// save takes the command's first snapshot of each working tree that it puts at risk.
func (g *Guard) save(ctx context.Context, c *command) error {
	for _, f := range c.findings {
		if repo := c.open(ctx, cmp.Or(f.Worktree, f.Dir, c.dir)); repo != nil && f.Risk.Has(classify.Saveable) {
			if err := g.saveTree(ctx, c, repo, classify.Act{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// saveAgain saves for the command as one of its acts really starts. By then it may
// have written files, or gone to a working tree that its text did not name.
func (g *Guard) saveAgain(ctx context.Context, c, started *command) (err error) {
	for _, f := range started.findings {
		if repo := started.open(ctx, cmp.Or(f.Worktree, f.Dir)); c != nil && repo != nil && f.Risk.Has(classify.Saveable) {
			err = errors.Join(err, g.saveTree(ctx, c, repo, f.Act))
		}
	}
	return err
}

// saveTree takes the first snapshot of a working tree, or a further one if the
// act is about to discard files that the latest lacks.
func (g *Guard) saveTree(ctx context.Context, c *command, repo *git.Repo, act classify.Act) (err error) {
	c.saving.Lock()
	defer c.saving.Unlock()
	var taken *snapshot.Taken
	earlier, description := c.taken[repo.Top], Describe(g.engine, c.subject.Brief())
	switch {
	case c.stream.State().Stage != guard.Running:
	case len(earlier) == 0:
		taken, err = snapshot.Take(ctx, repo, description)
	case act.Kind == classify.Discard && act.Risk.Has(classify.Edits|classify.Untracked):
		taken, err = earlier[len(earlier)-1].Update(ctx, description, cmp.Or(act.Worktree, act.Dir), act.Paths)
	}
	if err != nil {
		return fmt.Errorf("%w; fix that, or have the user run the command", err)
	} else if taken == nil {
		return nil
	}
	if c.taken == nil {
		c.taken = map[string][]*snapshot.Taken{}
	}
	c.taken[repo.Top] = append(earlier, taken)
	return c.record(ctx, guard.Saved{Snapshot: taken.ID, Repo: repo.Top})
}

// Describe names a new snapshot that is taken before the command.
func Describe(eng *engine.Engine, command string) snapshot.Snapshot {
	return snapshot.Snapshot{ID: engine.NewID("undo"), Time: eng.Now(), Before: eng.Secrets.RedactCommand(command)}
}

func (s *snapshots) seal(ctx context.Context) (err error) {
	s.saving.Lock()
	defer s.saving.Unlock()
	for _, taken := range slices.Concat(slices.Collect(maps.Values(s.taken))...) {
		err = errors.Join(err, taken.Seal(ctx))
	}
	return err
}
