package git

import (
	"bytes"
	"context"
	"io"
	"os"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/step"
)

// Flags returns step.File.Flag for each flagged file of a commit that would
// take the staged paths from the index and the working paths from disk. It
// stores nothing. A file that cannot be searched for secrets within the limit
// is flagged for that.
func (r *Repo) Flags(ctx context.Context, staged, working []domain.Path, limit time.Duration) (map[domain.Path]string, error) {
	files, err := r.inspect(ctx, staged, working, limit)
	flags := map[domain.Path]string{}
	for _, f := range files {
		if flag := f.Flag(); flag != "" {
			flags[f.Path] = flag
		}
	}
	return flags, err
}

func (r *Repo) inspect(ctx context.Context, staged, working []domain.Path, limit time.Duration) ([]step.File, error) {
	if len(staged)+len(working) == 0 {
		return nil, nil
	}
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	files, err := r.inspectAll(bounded, staged, working)
	if err != nil && bounded.Err() != nil {
		files, err = nil, nil
		for _, name := range slices.Concat(staged, working) {
			files = append(files, step.File{Path: name, Status: "A", Unread: true})
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return files, err
}

func (r *Repo) inspectAll(ctx context.Context, staged, working []domain.Path) (files []step.File, err error) {
	head, err := r.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	base, err := r.treeOf(ctx, head)
	if err != nil {
		return nil, err
	}
	s := r.newSearch(ctx)
	if files, err = s.staged(ctx, base, staged); err != nil {
		return nil, err
	}
	onDisk, err := s.working(ctx, base, working)
	return append(files, onDisk...), err
}

func (s search) staged(ctx context.Context, base string, paths []domain.Path) ([]step.File, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	deltas, err := s.repo.deltas(ctx, nil, "diff-index", "--cached", "--ita-invisible-in-index", "-M", base)
	if err != nil {
		return nil, err
	}
	deltas = among(deltas, paths)
	sizes, err := s.repo.sizes(ctx, newIDs(deltas, entry.isFile))
	if err != nil {
		return nil, err
	}
	var files []step.File
	for _, d := range deltas {
		files = append(files, s.repo.sized(d.File, sizes[d.after.id]))
	}
	return files, s.mark(ctx, files, nil, "--cached", base)
}

// working has git compare the files on disk with base, through a private index
// that merely names them. So a file that has only moved adds no lines.
func (s search) working(ctx context.Context, base string, paths []domain.Path) ([]step.File, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	x, err := s.repo.privateIndex(ctx, base)
	if err != nil {
		return nil, err
	}
	defer x.discard()
	names, sizes := entries{}, map[domain.Path]int64{}
	for _, name := range paths {
		if info, err := os.Lstat(s.repo.abs(name)); err == nil && !info.IsDir() {
			// Any id will do: git reads a file of which the index has no time.
			names[name], sizes[name] = entry{"100644", base}, info.Size()
		}
	}
	if err := x.set(ctx, names); err != nil {
		return nil, err
	}
	deltas, err := s.repo.deltas(ctx, x.env(), "diff-index", "-M", base)
	if err != nil {
		return nil, err
	}
	var files []step.File
	for _, d := range among(deltas, paths) {
		files = append(files, s.repo.sized(d.File, sizes[d.Path]))
	}
	return files, s.mark(ctx, files, x.env(), base)
}

func among(deltas []delta, paths []domain.Path) []delta {
	sorted := slices.Sorted(slices.Values(paths))
	return slices.DeleteFunc(deltas, func(d delta) bool {
		_, found := slices.BinarySearch(sorted, d.Path)
		return !found
	})
}

// sized gives a file its size and, where that bears on its flag, finds out from
// the working file whether it is binary.
func (r *Repo) sized(f step.File, size int64) step.File {
	f.Size = size
	if size < step.LargeBinary || !r.isFile(f.Path) {
		return f
	}
	if file, err := os.Open(r.abs(f.Path)); err == nil {
		defer file.Close()
		start, _ := io.ReadAll(io.LimitReader(file, 8000)) // as far as git looks
		f.Binary = bytes.Contains(start, []byte(nul))
	}
	return f
}
