// Package locate finds working trees and real paths without starting a process. It
// imports little, because hooks and shims use it before the rest of Docket has started.
package locate

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"docket/domain/command/footprint"
)

// Tree is a working tree.
type Tree struct {
	// GitDir holds its HEAD and index, and CommonDir what linked worktrees share.
	Top, GitDir, CommonDir string
}

// Around returns the working tree that holds an absolute path, which need not exist.
func Around(path string) (tree Tree, found bool) {
	for dir := Real(path); filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if tree, found = At(dir); found || dir == filepath.Dir(dir) {
			break
		}
	}
	return tree, found
}

// At returns the working tree whose top is dir.
func At(dir string) (Tree, bool) {
	tree := Tree{Top: dir, GitDir: gitDirOf(dir)}
	info, err := os.Stat(tree.GitDir)
	if err != nil {
		return Tree{}, false
	}
	if info.Mode().IsRegular() {
		tree.GitDir = pointedTo(dir, strings.TrimPrefix(FirstLine(tree.GitDir), "gitdir: "))
	}
	tree.CommonDir = pointedTo(tree.GitDir, FirstLine(filepath.Join(tree.GitDir, "commondir")))
	if !Exists(filepath.Join(tree.GitDir, "HEAD")) || !Exists(filepath.Join(tree.CommonDir, "objects")) {
		return Tree{}, false
	}
	return tree, true
}

// gitDirOf obeys the environment as git does, which then sees no other repository.
func gitDirOf(top string) string {
	given := os.Getenv("GIT_DIR")
	if given == "" {
		return filepath.Join(top, ".git")
	}
	here, _ := os.Getwd() // Without it, only absolute paths work.
	if top != pointedTo(here, cmp.Or(os.Getenv("GIT_WORK_TREE"), ".")) {
		return ""
	}
	return pointedTo(here, given)
}

func pointedTo(from, target string) string {
	if !filepath.IsAbs(target) {
		target = from + "/" + target
	}
	return Real(target)
}

// Real resolves the symbolic links in as much of the path as exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	folder, name := filepath.Split(strings.TrimRight(path, "/"))
	if folder == "" {
		return path
	}
	return filepath.Join(Real(folder), name)
}

// FirstLine returns "" for a file that cannot be read.
func FirstLine(file string) string {
	content, _ := os.ReadFile(file)
	line, _, _ := strings.Cut(string(content), "\n")
	return strings.TrimSuffix(line, "\r")
}

// Exists does not follow a link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Disk answers the questions that reading a command raises. It is a classify.Disk.
type Disk struct{}

// Real implements footprint.Disk.
func (Disk) Real(path string) string { return Real(path) }

// Exists implements footprint.Disk.
func (Disk) Exists(path string) bool { return Exists(path) }

// IsDir implements footprint.Disk.
func (Disk) IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Repository implements footprint.Disk.
func (Disk) Repository(path string) (top, gitDir string) {
	tree, _ := Around(path)
	return tree.Top, tree.GitDir
}

// GitFolders implements classify.Disk.
func (Disk) GitFolders(dir string) (top string, folders []string) {
	tree, found := Around(dir)
	if !found {
		return "", nil
	}
	return tree.Top, []string{tree.Top + "/.git", Real(tree.GitDir), tree.CommonDir}
}

// IsTemporary implements classify.Disk.
func (Disk) IsTemporary(path string) bool {
	return footprint.Patterns{Real(os.TempDir()), Real("/tmp"), Real("/var/tmp"), "/dev/shm"}.Cover(path)
}
