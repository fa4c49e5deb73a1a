package snapshot

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain"
	"docket/forge/local/git"
)

const submoduleMode = "160000"

// refuseObstacles finds a file where a folder must go, or the reverse, that the
// restore would destroy without having saved it. The paths are sorted.
func refuseObstacles(top string, paths []domain.Path) error {
	check := func(name string) error {
		if _, restored := slices.BinarySearch(paths, domain.Path(name)); restored {
			return nil
		}
		return domain.Refuse("in-the-way", "%s is in the way of a file to restore. Move it away, then try again.", domain.Path(name))
	}
	for _, p := range paths {
		for parent := path.Dir(string(p)); parent != "."; parent = path.Dir(parent) {
			if info, err := os.Lstat(filepath.Join(top, parent)); err == nil && !info.IsDir() && check(parent) != nil {
				return check(parent)
			}
		}
		if isSubmodule(top, p) {
			continue
		}
		err := filepath.WalkDir(filepath.Join(top, string(p)), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return nil
			}
			return check(strings.TrimPrefix(name, top+"/"))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func isSubmodule(top string, p domain.Path) bool {
	return exists(filepath.Join(top, string(p), ".git"))
}

// restoreFiles makes the paths, in the index and on disk, what they were.
func (s state) restoreFiles(ctx context.Context, repo *git.Repo, paths, folders []domain.Path) error {
	root, err := os.OpenRoot(repo.Top)
	if err != nil {
		return err
	}
	defer root.Close()
	unchanged, err := s.restoreIndex(ctx, repo, paths)
	if err != nil {
		return err
	}
	for _, p := range slices.Backward(paths) {
		if _, err := root.Lstat(string(p)); err == nil && !isSubmodule(repo.Top, p) {
			if err := root.RemoveAll(string(p)); err != nil {
				return err
			}
		}
	}
	if err := s.writeFiles(ctx, repo, root, paths); err != nil {
		return err
	}
	for _, folder := range folders {
		if err := root.MkdirAll(string(folder), 0o777); err != nil {
			return err
		}
	}
	those := func(wanted func(file) bool) []domain.Path {
		return slices.DeleteFunc(slices.Clone(paths), func(p domain.Path) bool { return !wanted(s.Files[p]) })
	}
	for _, flag := range []string{assumeUnchanged, skipWorktree} {
		err = errors.Join(err, forPaths(ctx, repo, those(func(f file) bool { return f.Overlooked == flag }), "update-index", flag, "-z", "--stdin"))
	}
	intended := those(func(f file) bool { return f.IntentToAdd })
	return errors.Join(err,
		forPaths(ctx, repo, unchanged, "checkout-index", "--force", "--index", "-z", "--stdin"),
		forPaths(ctx, repo, intended, "--literal-pathspecs", "add", "--force", "--intent-to-add", "--pathspec-file-nul", "--pathspec-from-file=-"),
		refresh(ctx, repo),
	)
}

func refresh(ctx context.Context, repo *git.Repo) error {
	_, err := repo.Git(ctx, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
	return err
}

func forPaths(ctx context.Context, repo *git.Repo, paths []domain.Path, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	var names strings.Builder
	for _, p := range paths {
		names.WriteString(string(p) + nul)
	}
	_, err := feed(ctx, repo, names.String(), args...)
	return err
}

// restoreIndex returns the paths whose files were just as in the base commit.
func (s state) restoreIndex(ctx context.Context, repo *git.Repo, paths []domain.Path) (unchanged []domain.Path, err error) {
	base, err := s.baseEntries(ctx, repo)
	if err != nil {
		return nil, err
	}
	var entries strings.Builder
	for _, p := range paths {
		f, listed := s.Files[p]
		if !listed && base[p] != nil {
			unchanged = append(unchanged, p)
		}
		if !listed || f.IndexAsBase {
			f.Index = base[p]
		}
		for _, entry := range f.Index {
			entries.WriteString(entry + "\t" + string(p) + nul)
		}
	}
	if err := forPaths(ctx, repo, paths, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return nil, err
	}
	_, err = feed(ctx, repo, entries.String(), "update-index", "--add", "--replace", "-z", "--index-info")
	return unchanged, err
}

func (s state) baseEntries(ctx context.Context, repo *git.Repo) (map[domain.Path][]string, error) {
	if s.Base == "" {
		return nil, nil
	}
	listing, err := list(ctx, repo, "ls-tree", "-r", "-z", s.Base)
	entries := make(map[domain.Path][]string, len(listing))
	for _, record := range listing {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		entries[domain.Path(name)] = indexEntry(fields[0], fields[2], 0)
	}
	return entries, err
}

// writeFiles writes the saved bytes, which must not pass through git's filters.
func (s state) writeFiles(ctx context.Context, repo *git.Repo, root *os.Root, paths []domain.Path) error {
	var ids strings.Builder
	for _, p := range paths {
		if blob := s.Files[p].Blob; blob != "" {
			ids.WriteString(blob + "\n")
		}
	}
	command := git.Command{Args: []string{"cat-file", "--batch=%(objectsize)"}, Stdin: strings.NewReader(ids.String())}
	return repo.Stream(ctx, command, func(out io.Reader) error {
		blobs := bufio.NewReader(out)
		for _, p := range paths {
			if err := s.Files[p].write(root, string(p), blobs); err != nil {
				return fmt.Errorf("restore %s: %w", p, err)
			}
		}
		return nil
	})
}

func (f file) write(root *os.Root, name string, blobs *bufio.Reader) error {
	if f.Blob == "" && f.Link == "" {
		return nil
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if f.Link != "" {
		return root.Symlink(string(f.Link), name)
	}
	var size int64
	if _, err := fmt.Fscanln(blobs, &size); err != nil {
		return err
	}
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.CopyN(out, blobs, size)
	_, endErr := blobs.Discard(1)
	return errors.Join(err, endErr, out.Chmod(f.Mode), out.Close())
}
