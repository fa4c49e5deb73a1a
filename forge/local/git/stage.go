package git

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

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
	for _, v := range draft.Versions {
		fromIndex[v.Path], hunked[v.Path], p.partial = entry{v.Mode, v.Blob}, true, true
	}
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
	for _, name := range draft.KeepStaged {
		hunked[name] = true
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
		p.whole[c.path] = true
		if c.unstaged == 'D' {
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

func (p *planner) stageHunks(ctx context.Context, diff string) (map[domain.Path]bool, error) {
	patch, err := step.ParsePatch(diff)
	hunked := map[domain.Path]bool{}
	if len(patch) == 0 {
		return hunked, err
	}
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
	name, _ := p.meant(hunks.Path) // lookUp has accepted it.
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
