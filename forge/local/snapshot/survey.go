package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"docket/domain"
	"docket/forge/local/git"
)

// The limits on the working files of one snapshot. Edits are kept first, and
// then the smallest.
const (
	maxBytes = 256 << 20
	maxFiles = 20_000
)

const nul = "\x00"

func records(out, terminator string) []string {
	return slices.DeleteFunc(strings.Split(out, terminator), func(record string) bool { return record == "" })
}

func list(ctx context.Context, repo *git.Repo, args ...string) ([]string, error) {
	out, err := repo.Output(ctx, git.Command{Args: args})
	return records(out, nul), err
}

func status(ctx context.Context, repo *git.Repo, dir string, pathspecs []string) ([]string, error) {
	return list(ctx, repo, append([]string{
		"-C", dir, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty", "--",
	}, pathspecs...)...)
}

// changedFiles lists the files that differ from HEAD and match the pathspecs, which
// are relative to dir.
func changedFiles(ctx context.Context, repo *git.Repo, dir string, pathspecs []string) (files, error) {
	changes, err := status(ctx, repo, dir, pathspecs)
	found := files{}
	for _, change := range changes {
		found.note(change)
	}
	return found, err
}

// Count returns how many edited and untracked files match the pathspecs, which
// are relative to dir.
func Count(ctx context.Context, repo *git.Repo, dir string, pathspecs []string) (edited, untracked int, err error) {
	changes, err := status(ctx, repo, dir, pathspecs)
	for _, change := range changes {
		switch change[0] {
		case '?':
			untracked++
		case '1', 'u':
			edited++
		}
	}
	return edited, untracked, err
}

// Unsaved describes the files that a snapshot taken now would lack, or is "".
func Unsaved(ctx context.Context, repo *git.Repo) (string, error) {
	files, err := survey(ctx, repo, nil)
	skipped := files.matching(func(f file) bool { return f.Skipped })
	if len(skipped) == 0 {
		return "", err
	}
	return fmt.Sprintf("%s unreadable or past the limit of %d MiB in %d files, such as %s",
		domain.Count(len(skipped), "file"), maxBytes>>20, maxFiles, skipped[0]), err
}

// survey lists the files that differ from HEAD, and the extra ones, without
// reading them.
func survey(ctx context.Context, repo *git.Repo, extra []domain.Path) (files, error) {
	found, err := changedFiles(ctx, repo, ".", nil)
	if err != nil {
		return nil, err
	}
	var ignored []domain.Path
	if _, edited := found[".gitignore"]; edited && exists(filepath.Join(repo.Top, ".gitignore")) {
		ignored, err = newlyIgnored(ctx, repo)
	}
	if err = cmp.Or(err, found.noteOverlooked(ctx, repo)); err != nil {
		return nil, err
	}
	for _, path := range slices.Concat(ignored, extra) {
		if _, listed := found[path]; !listed {
			found[path] = file{IndexAsBase: true}
		}
	}
	found.measure(repo.Top)
	return found, nil
}

// note adds one record of git status.
func (all files) note(change string) {
	var path string
	var f file
	switch change[0] {
	case '?':
		// It may be listed already, as removed from the index.
		path = change[2:]
		if strings.HasSuffix(path, "/") { // a repository of its own
			return
		}
	case '1':
		fields := strings.SplitN(change, " ", 9)
		path, f.IntentToAdd = fields[8], fields[1] == ".A"
		f.Index = indexEntry(fields[4], fields[7], 0)
	case 'u':
		fields := strings.SplitN(change, " ", 11)
		path = fields[10]
		for stage := 1; stage <= 3; stage++ {
			f.Index = append(f.Index, indexEntry(fields[2+stage], fields[6+stage], stage)...)
		}
	default:
		return
	}
	all[domain.Path(path)] = f
}

func indexEntry(mode, id string, stage int) []string {
	if mode == "000000" {
		return nil
	}
	return []string{fmt.Sprint(mode, " ", id, " ", stage)}
}

// The index flags under which git status does not look for edits.
const (
	assumeUnchanged = "--assume-unchanged"
	skipWorktree    = "--skip-worktree"
)

func (all files) noteOverlooked(ctx context.Context, repo *git.Repo) error {
	tagged, err := list(ctx, repo, "ls-files", "-z", "-v")
	flags := map[byte]string{'h': assumeUnchanged, 'S': skipWorktree, 's': skipWorktree}
	for _, record := range tagged {
		if flag, name := flags[record[0]], record[2:]; flag != "" && exists(filepath.Join(repo.Top, name)) {
			f, listed := all[domain.Path(name)]
			f.IndexAsBase, f.Overlooked = !listed, flag
			all[domain.Path(name)] = f
		}
	}
	return err
}

// newlyIgnored lists the files that only uncommitted rules ignore: a reset
// discards the rules, and a clean then deletes the files.
func newlyIgnored(ctx context.Context, repo *git.Repo) ([]domain.Path, error) {
	committed, _ := repo.Git(ctx, "cat-file", "blob", "HEAD:.gitignore") // Without one, nothing was ignored.
	args := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-from=.gitignore"}
	for _, pattern := range records(strings.ReplaceAll(committed, "\r", ""), "\n") {
		args = append(args, "--exclude=!"+pattern)
	}
	names, err := list(ctx, repo, args...)
	var paths []domain.Path
	for _, name := range names {
		if !strings.HasSuffix(name, "/") {
			paths = append(paths, domain.Path(name))
		}
	}
	return paths, err
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// measure notes each file's mode, and skips those past the limits.
func (all files) measure(top string) {
	sizes := map[domain.Path]int64{}
	for path, f := range all {
		name := filepath.Join(top, string(path))
		info, err := os.Lstat(name)
		switch {
		case err != nil:
		case info.Mode().IsRegular():
			f.Mode, f.Skipped, sizes[path] = info.Mode().Perm(), !readable(name), info.Size()
		case info.Mode()&fs.ModeSymlink != 0:
			target, _ := os.Readlink(name) // It was there a moment ago.
			f.Link = domain.Path(target)
		}
		all[path] = f
	}
	var total int64
	for i, path := range slices.SortedFunc(maps.Keys(sizes), all.byWorth(sizes)) {
		total += sizes[path]
		if total > maxBytes || i >= maxFiles {
			f := all[path]
			f.Skipped = true
			all[path] = f
		}
	}
}

func (all files) byWorth(sizes map[domain.Path]int64) func(a, b domain.Path) int {
	rank := func(path domain.Path) int {
		// One huge edited file must not crowd out everything else.
		if all[path].Index != nil && sizes[path] <= maxBytes/16 {
			return 0
		}
		return 1
	}
	return func(a, b domain.Path) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(sizes[a], sizes[b]), cmp.Compare(a, b))
	}
}

func readable(name string) bool { return unix.Access(name, unix.R_OK) == nil }

// emptyFolders lists the untracked folders with nothing in them, which git
// clean removes although no status shows them.
func emptyFolders(ctx context.Context, repo *git.Repo) ([]domain.Path, error) {
	names, err := list(ctx, repo, "ls-files", "-z", "--others", "--directory", "--exclude-standard")
	var empty []domain.Path
	visited := 0
	var visit func(folder string)
	visit = func(folder string) {
		entries, err := os.ReadDir(filepath.Join(repo.Top, folder))
		visited++
		if err == nil && len(entries) == 0 {
			empty = append(empty, domain.Path(folder))
		}
		for _, entry := range entries {
			if entry.IsDir() && entry.Name() != ".git" && visited < maxFiles {
				visit(folder + "/" + entry.Name())
			}
		}
	}
	for _, name := range names {
		if folder, ok := strings.CutSuffix(name, "/"); ok {
			visit(folder)
		}
	}
	return empty, err
}
