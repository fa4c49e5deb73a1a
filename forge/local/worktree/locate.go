package worktree

import (
	"path/filepath"

	"docket/forge/local/git"
	"docket/forge/local/locate"
)

func repoOf(t locate.Tree, found bool) (git.Repo, bool) {
	return git.Repo{Top: t.Top, GitDir: t.GitDir, CommonDir: t.CommonDir}, found
}

func around(path string) (git.Repo, bool) { return repoOf(locate.Around(path)) }
func at(top string) (git.Repo, bool)      { return repoOf(locate.At(top)) }
func exists(path string) bool             { return locate.Exists(path) }

// stillThere reports whether a working tree has outlived a call.
func stillThere(repo git.Repo) bool {
	_, found := at(repo.Top)
	return found
}

// topsAround lists the working trees that hold the one at top.
func topsAround(top string) (tops []string) {
	for dir := filepath.Dir(top); dir != top; top, dir = dir, filepath.Dir(dir) {
		if _, found := at(dir); found {
			tops = append(tops, dir)
		}
	}
	return tops
}
