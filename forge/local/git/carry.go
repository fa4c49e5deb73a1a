package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// carry brings the change that c makes into an index, and returns the paths at
// which it conflicts, which stay as they are. Where the index has a change of
// its own, the two are merged, unless overwrite says that c supersedes it.
func (x index) carry(ctx context.Context, c step.Commit, overwrite func(step.File, entries) bool) ([]domain.Path, error) {
	var own entries
	var deltas []delta
	err := together(
		func() (err error) { own, err = x.repo.staged(ctx, x.env(), c.Base); return err },
		func() (err error) { deltas, err = x.repo.between(ctx, c.Base, c.Tree); return err },
	)
	if err != nil {
		return nil, err
	}
	files := filesByPath(c.Files)
	updates := entries{}
	var conflicts []domain.Path
	for _, d := range deltas {
		switch current, differs := own[d.Path]; {
		case current == d.after:
		case !differs || overwrite(files[d.Path], own):
			updates[d.Path] = d.after
		default:
			merged, clean, err := x.repo.merge(ctx, d, current)
			if err != nil {
				return nil, err
			}
			if clean {
				updates[d.Path] = merged
			} else {
				conflicts = append(conflicts, d.Path)
			}
		}
	}
	return conflicts, x.set(ctx, updates)
}

// filesByPath lists a renamed file under both of its names.
func filesByPath(files []step.File) map[domain.Path]step.File {
	found := make(map[domain.Path]step.File, len(files))
	for _, f := range files {
		for _, p := range f.Paths() {
			found[p] = f
		}
	}
	return found
}

// merge applies d to current, three ways, and reports whether that was clean.
func (r *Repo) merge(ctx context.Context, d delta, current entry) (entry, bool, error) {
	if !d.before.isFile() || !d.after.isFile() || !current.isFile() {
		return entry{}, false, nil
	}
	dir, err := r.scratch()
	if err != nil {
		return entry{}, false, err
	}
	defer os.RemoveAll(dir)
	files, err := r.unpack(ctx, dir, current.id, d.before.id, d.after.id)
	if err != nil {
		return entry{}, false, err
	}
	text, err := r.Output(ctx, raw.Command{Args: append([]string{"merge-file", "--stdout"}, files...)})
	if ExitCode(err) > 0 {
		return entry{}, false, nil
	} else if err != nil {
		return entry{}, false, err
	}
	if d.before.mode != d.after.mode {
		current.mode = d.after.mode
	}
	current.id, err = r.Line(ctx, raw.Command{Args: []string{"hash-object", "-w", "--stdin"}, Stdin: strings.NewReader(text)})
	return current, true, err
}

// unpack writes blobs into dir and returns their files.
func (r *Repo) unpack(ctx context.Context, dir string, ids ...string) ([]string, error) {
	blobs, err := r.blobs(ctx, ids)
	files := make([]string, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		files[i] = filepath.Join(dir, ids[i])
		err = os.WriteFile(files[i], []byte(blobs[ids[i]]), 0o600)
	}
	return files, err
}
