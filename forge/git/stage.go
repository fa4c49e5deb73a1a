package git

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

// stage puts a draft's changes into the private index, and returns the paths
// that it gives as hunks.
func (p *planner) stage(ctx context.Context, draft step.Draft) (map[domain.Path]bool, error) {
	hunked, err := p.stageHunks(ctx, draft.Hunks)
	if err != nil {
		return nil, err
	}
	chosen, err := p.choose(ctx, draft.Files)
	if err != nil {
		return nil, err
	}
	p.paths += len(chosen)
	if err := checkPathCount(p.paths); err != nil {
		return nil, err
	}
	fromIndex := entries{}
	var fromDisk status
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		c := chosen[name]
		edited := c.isUnstaged() || c.untracked
		switch {
		case hunked[name]:
		case c.isStaged() && (!edited || !draft.Whole && !p.taken[name]):
			fromIndex[name] = p.staged[name]
			p.whole[name], p.partial = !edited, p.partial || edited
		default:
			fromDisk = append(fromDisk, c)
		}
	}
	if err := p.index.set(ctx, fromIndex); err != nil {
		return nil, err
	}
	return hunked, p.stageWorking(ctx, fromDisk)
}

// stageWorking takes paths as they are on disk.
func (p *planner) stageWorking(ctx context.Context, changes status) error {
	var present, deleted []domain.Path
	for _, c := range changes {
		if p.whole[c.path] = true; c.unstaged == 'D' {
			deleted = append(deleted, c.path)
		} else {
			present = append(present, c.path)
		}
	}
	if err := p.index.remove(ctx, deleted); err != nil {
		return err
	}
	return p.index.add(ctx, present)
}

// choose expands names into the changes that they stand for. Going by git
// status keeps out ignored files and those outside a sparse checkout.
func (p *planner) choose(ctx context.Context, names []domain.Path) (map[domain.Path]change, error) {
	chosen := map[domain.Path]change{}
	for _, name := range names {
		found, err := p.lookUp(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			chosen[c.path] = c
			if other, ok := p.changes.find(p.renamed[c.path]); ok && !p.taken[other.path] {
				chosen[other.path] = other
			}
		}
	}
	return chosen, nil
}

func (p *planner) lookUp(ctx context.Context, given domain.Path) (status, error) {
	name, err := p.repo.Relative(given)
	if err != nil {
		return nil, err
	}
	found := slices.Clone(p.changes.under(name))
	if len(found) == 0 {
		return nil, p.repo.explainUnchanged(ctx, name)
	}
	if i := slices.IndexFunc(found, func(c change) bool { return c.nested }); i >= 0 {
		return nil, refuseNested(found[i].path)
	}
	if found = slices.DeleteFunc(found, func(c change) bool { return p.whole[c.path] }); len(found) == 0 {
		return nil, domain.Refuse("unchanged", "An earlier commit already takes all of %s. Name it once, or split it with hunks.", name)
	}
	return found, nil
}

// Relative cleans a path that is absolute or relative to Top, and refuses one
// that lies outside the working tree.
func (r *Repo) Relative(given domain.Path) (domain.Path, error) {
	name := string(given)
	if filepath.IsAbs(name) {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil && !strings.HasPrefix(name, r.Top+"/") {
			name = filepath.Join(dir, filepath.Base(name))
		}
		name, _ = filepath.Rel(r.Top, name) // Both are absolute.
	}
	if !filepath.IsLocal(name) || strings.Contains(name, nul) || slices.Contains(strings.Split(name, "/"), ".git") {
		return "", domain.Refuse("outside-repository", "%q is not in the working tree. Give a path relative to %s.", string(given), r.Top)
	}
	return domain.Path(path.Clean(name)), nil
}

// explainUnchanged refuses a path that git status does not list.
func (r *Repo) explainUnchanged(ctx context.Context, name domain.Path) error {
	for dir := string(name); dir != "."; dir = path.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(r.Top, dir, ".git")); err == nil && dir != string(name) {
			return domain.Refuse("nested-repository", "%s belongs to the repository in %s. Commit it there.", name, domain.Path(dir))
		}
	}
	tracked, err := r.Git(ctx, "--literal-pathspecs", "ls-files", "-t", "--", string(name))
	if err != nil {
		return err
	}
	if strings.HasPrefix(tracked, "S ") {
		return domain.Refuse("sparse", "%s is outside the sparse checkout, or marked skip-worktree. Leave it out, or bring it in with git sparse-checkout add.", name)
	}
	if ignored, _ := r.holds(ctx, "check-ignore", "--quiet", "--", "./"+string(name)); ignored {
		return domain.Refuse("ignored", "%s is ignored by git. Leave it out, or stage it yourself with git add --force.", name)
	}
	if _, err := os.Lstat(r.abs(name)); err != nil && tracked == "" {
		return domain.Refuse("no-such-file", "There is no file %s. Give paths as git status lists them, relative to %s.", name, r.Top)
	}
	return domain.Refuse("unchanged", "%s has no uncommitted changes. Leave it out.", name)
}

func refuseNested(name domain.Path) error {
	return domain.Refuse("nested-repository", "%s is a git repository of its own. Leave it out, or register it with git submodule add.", name)
}

func (p *planner) stageHunks(ctx context.Context, diff string) (map[domain.Path]bool, error) {
	patch, err := step.ParsePatch(diff)
	if len(patch) == 0 {
		return nil, err
	}
	hunked := map[domain.Path]bool{}
	for i := range patch {
		if patch[i].Path, err = p.checkHunks(ctx, patch[i]); err != nil {
			return nil, err
		}
		hunked[patch[i].Path] = true
	}
	p.partial = true
	apply := func(lineEnd string) error {
		_, err := p.index.git(ctx, patch.Format(lineEnd), "apply", "--cached", "--unidiff-zero", "--whitespace=nowarn", "--no-ignore-whitespace")
		return err
	}
	// A model does not reproduce carriage returns, so both line ends are tried.
	if failure, ok := errors.AsType[*Error](apply("\n")); ok && apply("\r\n") != nil {
		if failure.ExitCode < 0 {
			return nil, failure
		}
		return nil, step.BadHunks("they do not apply on top of the commits before them (%s)", domain.OneLine(failure.String()))
	}
	return hunked, nil
}

// checkHunks returns the clean name of the changed file that hunks belong to.
func (p *planner) checkHunks(ctx context.Context, hunks step.FilePatch) (domain.Path, error) {
	found, err := p.lookUp(ctx, hunks.Path)
	if err != nil {
		return "", err
	}
	name, _ := p.repo.Relative(hunks.Path) // lookUp has accepted it.
	if found[0].path != name {
		return "", step.BadHunks("%s is a folder", name)
	}
	var working []byte
	if info, err := os.Lstat(p.repo.abs(name)); err == nil && info.Mode().IsRegular() {
		if working, err = os.ReadFile(p.repo.abs(name)); err != nil {
			return "", err
		}
	}
	return name, hunks.CheckAgainst(string(working))
}
