package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// merging returns the commits that a merge in progress brings in, or none. It
// refuses during a rebase, cherry-pick or revert.
func (r *Repo) merging(ctx context.Context) ([]string, error) {
	operation, err := r.operation(ctx)
	if operation == "" {
		return nil, err
	} else if operation != "merge" {
		return nil, refuseOperation(operation)
	}
	heads, err := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD"))
	return strings.Fields(string(heads)), err
}

// checkMerge refuses unless the merge in progress is the one that c concludes, or neither exists.
func (r *Repo) checkMerge(ctx context.Context, c step.Commit) error {
	switch now, err := r.merging(ctx); {
	case err != nil || slices.Equal(now, c.Merges):
		return err
	case len(c.Merges) == 0:
		return refuseOperation("merge")
	}
	return domain.Refuse("merge-changed", "The merge that was proposed is no longer in progress. Look at git status, then propose again.")
}

// stageMerge starts the merge's commit from all that is staged, as git commit
// does. A file that is still marked as in conflict must be named to be resolved.
func (p *planner) stageMerge(ctx context.Context, draft step.Draft) (map[domain.Path]bool, error) {
	if !draft.MayConclude || p.next.NewBranch {
		return nil, refuseOperation("merge")
	}
	staged, unmerged := entries{}, []domain.Path(nil)
	for i, c := range p.changes {
		if c.conflicted() {
			p.changes[i].staged, p.changes[i].unstaged, unmerged = ' ', 'M', append(unmerged, c.path)
		} else if c.isStaged() {
			staged[c.path] = p.staged[c.path]
		}
	}
	p.partial = true
	if err := p.index.set(ctx, staged); err != nil {
		return nil, err
	}
	hunked, err := p.stage(ctx, draft)
	unmerged = slices.DeleteFunc(unmerged, func(name domain.Path) bool { return p.whole[name] })
	if err == nil && len(unmerged) > 0 {
		err = domain.Refuse("conflict", "The merge has unresolved conflicts in %s. Resolve them, and name those files in the first commit.", listPaths(unmerged))
	}
	return hunked, err
}

// describeMerge refuses conflict markers, and puts first the files in which c
// differs from git's own merge, which is all that somebody decided.
func (p *planner) describeMerge(ctx context.Context, c *step.Commit) (err error) {
	if err := p.repo.checkMarkers(ctx, *c); err != nil {
		return err
	}
	brought, err := p.repo.Beyond(ctx, c.Merges[0], c.Parent)
	c.Brings, c.BringsCount = brought.Newest, brought.Count
	if err != nil || len(c.Merges) > 1 {
		return err
	}
	automatic, conflicts, err := p.repo.mergeTree(ctx, "--allow-unrelated-histories", c.Parent, c.Merges[0])
	if err != nil {
		return err
	}
	deltas, err := p.repo.between(ctx, automatic, c.Tree)
	var decided []step.File
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(pathsOf(deltas), conflicts...)))) {
		f, note := step.File{Path: name, Status: "M"}, "changed beyond the merge"
		if slices.Contains(conflicts, name) {
			note = "conflict resolved"
		}
		if i := slices.IndexFunc(c.Files, func(f step.File) bool { return slices.Contains(f.Paths(), name) }); i >= 0 {
			f = c.Files[i]
			c.Files = slices.Delete(c.Files, i, i+1)
		} else {
			f, note = p.take(f), "stays as on this branch, without the other side's changes"
		}
		f.Notes = append(f.Notes, note)
		decided = append(decided, f)
	}
	c.Files = append(decided, c.Files...)
	return err
}

// checkMarkers refuses lines of git's conflict markers that no parent has.
func (r *Repo) checkMarkers(ctx context.Context, c step.Commit) error {
	var marked []domain.Path
	for i, parent := range append([]string{c.Parent}, c.Merges...) {
		deltas, err := r.deltas(ctx, nil, "diff-tree", "-G^(<{7,}|>{7,}) ", "--no-textconv", parent, c.Tree)
		if err != nil {
			return err
		}
		found := pathsOf(deltas)
		marked = slices.DeleteFunc(found, func(name domain.Path) bool { return i > 0 && !slices.Contains(marked, name) })
	}
	if len(marked) > 0 {
		return domain.Refuse("conflict", "Conflict markers remain in %s. Resolve them, then propose again; if they are staged, with whole set.", listPaths(marked))
	}
	return nil
}

// endMerge is updateIndex for a merge, which git then forgets as after git commit. It returns warnings.
func (r *Repo) endMerge(ctx context.Context, c step.Commit) []string {
	if now, _ := r.merging(ctx); !slices.Equal(now, c.Merges) {
		return r.updateIndex(ctx, c)
	}
	_, _ = r.git(ctx, "rerere") // If it is on, it learns the resolutions.
	stash, _ := r.Resolve(ctx, "MERGE_AUTOSTASH")
	err := r.resolveUnmerged(ctx)
	warnings := r.updateIndex(ctx, c)
	if err == nil {
		_, err = r.git(ctx, "merge", "--quit") // It moves an autostash to the top of the stash.
	}
	if err != nil {
		return append(warnings, fmt.Sprintf("The merge was committed, but git still takes it to be in progress. Run git reset. The cause: %v", err))
	} else if stash == "" {
		return warnings
	} else if _, err := r.git(ctx, "stash", "pop"); err != nil {
		return append(warnings, "The edits that git stashed for the merge conflict with it. They are safe in git stash list.")
	}
	return warnings
}

// resolveUnmerged gives the paths that are marked as in conflict HEAD's entries.
func (r *Repo) resolveUnmerged(ctx context.Context) error {
	names, err := r.git(ctx, "diff-index", "--cached", "--name-only", "-z", "--diff-filter=U", "HEAD", "--")
	if names != "" && err == nil {
		args := []string{"--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", "HEAD"}
		_, err = r.Run(ctx, raw.Command{Args: args, Stdin: strings.NewReader(names)})
	}
	return err
}

// mergeMessage returns the one that git has prepared for the merge in progress.
func (r *Repo) mergeMessage() string {
	text, _ := os.ReadFile(filepath.Join(r.GitDir, "MERGE_MSG")) // The model can do without.
	return string(text[:min(len(text), 4<<10)])
}
