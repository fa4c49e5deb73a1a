package git

import (
	"os"
	"path/filepath"
	"slices"

	"docket/forge/local/locate"
)

// Worktrees returns the top folder of every working tree of the repository, this
// one first. It starts no process.
func (r *Repo) Worktrees() []string {
	folders := slices.Compact([]string{r.Top, r.Main()})
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // Most clones have none.
	for _, entry := range linked {
		dir := filepath.Join(r.CommonDir, "worktrees", entry.Name())
		link := locate.FirstLine(filepath.Join(dir, "gitdir"))
		if link != "" && !filepath.IsAbs(link) {
			link = filepath.Join(dir, link)
		}
		if folder := locate.Real(filepath.Dir(link)); link != "" && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// LinkedTo returns the git folder of a linked worktree's main clone, and "" for any other.
func (r *Repo) LinkedTo() string {
	if r == nil || r.GitDir == r.CommonDir {
		return ""
	}
	return r.CommonDir
}
