package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// index is a staging area: the repository's own, or a private copy.
type index struct {
	repo *Repo
	file string
	// scratch is the folder of a private index.
	scratch string
}

func (r *Repo) realIndex() index { return index{repo: r, file: filepath.Join(r.GitDir, "index")} }

// scratch makes a folder for the caller to remove. It lies in the git folder,
// which a hook can reach even when it runs in a container.
func (r *Repo) scratch() (string, error) {
	// One that is a day old was left by a process that was killed.
	old, _ := fs.Glob(os.DirFS(r.GitDir), "docket-scratch-*") // The pattern is a constant.
	for _, name := range old {
		if info, err := os.Stat(filepath.Join(r.GitDir, name)); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(r.GitDir, name))
		}
	}
	return os.MkdirTemp(r.GitDir, "docket-scratch-")
}

// privateIndex returns an index that holds tree, to be discarded after use.
// Starting from a copy of the real one spares git from rereading every file.
func (r *Repo) privateIndex(ctx context.Context, tree string) (index, error) {
	x, err := r.copiedIndex()
	if err == nil {
		err = x.reset(ctx, tree)
	}
	if err != nil {
		x.discard()
	}
	return x, err
}

// copiedIndex returns a private copy of the real index, to be discarded after use.
func (r *Repo) copiedIndex() (index, error) {
	dir, err := r.scratch()
	if err != nil {
		return index{}, fmt.Errorf("make a private index: %w", err)
	}
	x := index{repo: r, file: filepath.Join(dir, "index"), scratch: dir}
	if err = copyIndex(r.realIndex().file, x.file); err != nil {
		x.discard()
	}
	return x, err
}

// copyIndex keeps the file's time, by which git tells which entries to distrust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	content, readErr := os.ReadFile(from)
	if err := errors.Join(err, readErr); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, time.Time{}, info.ModTime()))
}

func (x index) discard() { _ = os.RemoveAll(x.scratch) }

func (x index) env() []string { return []string{"GIT_INDEX_FILE=" + x.file} }

func (x index) git(ctx context.Context, stdin string, args ...string) (string, error) {
	return x.repo.Line(ctx, raw.Command{Args: args, Stdin: strings.NewReader(stdin), Env: x.env()})
}

// reset reads every tree of the commit, so it first makes sure that it must.
func (x index) reset(ctx context.Context, tree string) error {
	if _, differs := x.git(ctx, "", "diff-index", "--cached", "--quiet", "--ignore-submodules=none", tree, "--"); differs == nil {
		return nil
	}
	_, err := x.git(ctx, "", "read-tree", "--reset", "--no-recurse-submodules", tree)
	return err
}

func (x index) writeTree(ctx context.Context) (string, error) { return x.git(ctx, "", "write-tree") }

// set replaces entries, and removes those that are absent.
func (x index) set(ctx context.Context, e entries) error {
	if len(e) == 0 {
		return nil
	}
	var records strings.Builder
	for _, p := range slices.Sorted(maps.Keys(e)) {
		records.WriteString(e[p].mode + " " + e[p].id + "\t" + string(p) + nul)
	}
	_, err := x.git(ctx, records.String(), "update-index", "-z", "--index-info")
	return err
}

// add stages working files, through the repository's filters.
func (x index) add(ctx context.Context, paths []domain.Path) error {
	return x.update(ctx, paths, "--add", "--remove", "--replace")
}

func (x index) remove(ctx context.Context, paths []domain.Path) error {
	return x.update(ctx, paths, "--force-remove")
}

func (x index) update(ctx context.Context, paths []domain.Path, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := x.git(ctx, nulList(paths), slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})...)
	return err
}

// modified returns the paths whose working file differs from the index.
func (x index) modified(ctx context.Context) (map[domain.Path]bool, error) {
	out, err := x.git(ctx, "", "ls-files", "-z", "--modified")
	paths := map[domain.Path]bool{}
	for _, name := range split(out, nul) {
		paths[domain.Path(name)] = true
	}
	return paths, err
}

// awaitUnlocked waits a while for another git process to release the index.
// The lock is never removed: its owner may be alive.
func (x index) awaitUnlocked(ctx context.Context) error {
	lock := x.file + ".lock"
	if await(ctx, func() bool { _, err := os.Lstat(lock); return err != nil }) {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return domain.Refuse("index-locked", "Another git process holds %s. Let it finish, or delete that file if none is running, then try again.", lock)
}

func nulList(paths []domain.Path) string {
	var b strings.Builder
	for _, p := range paths {
		b.WriteString(string(p) + nul)
	}
	return b.String()
}

// refresh notes which working files match their entries. Until then, plumbing
// such as git diff-files takes every entry that was set for modified.
func (x index) refresh(ctx context.Context) error {
	_, err := x.git(ctx, "", "-c", onlyHashing, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
	return err
}

// onlyHashing keeps git from compressing a large file that it only compares.
const onlyHashing = "core.bigFileThreshold=1024g"

// refreshOnly is refresh for the files that a commit has changed.
func (x index) refreshOnly(ctx context.Context, files []step.File) error {
	var present []domain.Path
	for _, f := range files {
		if f.Status != "D" {
			present = append(present, f.Path)
		}
	}
	if pathspecs := narrowedTo(present); len(present) == 0 {
		return nil
	} else if len(pathspecs) > 0 {
		if _, err := x.git(ctx, "", append([]string{"-c", onlyHashing, "--literal-pathspecs", "add", "--refresh"}, pathspecs...)...); err == nil {
			return nil
		}
	}
	return x.refresh(ctx)
}
