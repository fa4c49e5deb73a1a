package web

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"docket/eventstore"
	"docket/forge/local/git"
	"docket/forge/local/locate"
)

// clones yields the working trees in which to look for the objects of an event, the likeliest first,
// and whether each is known to be of its repository. Objects go by their content, so a guess does no harm.
func (s *site) clones(ctx context.Context, scope eventstore.Scope) iter.Seq2[*git.Repo, bool] {
	return func(yield func(*git.Repo, bool) bool) {
		known, guessed := s.foldersFor(ctx, scope)
		tried := map[string]bool{}
		for i, folder := range slices.Concat(known, guessed) {
			tree, found := locate.Around(folder)
			if !found || tried[tree.CommonDir] {
				continue
			}
			tried[tree.CommonDir] = true
			if repo, err := git.Open(ctx, tree.Top); err == nil && !yield(repo, i < len(known) && tree.Top == folder) {
				return
			}
		}
	}
}

// foldersFor guesses only once the event's own folder is gone. The log may never have seen its
// main clone, which is usually around or beside a linked worktree.
func (s *site) foldersFor(ctx context.Context, scope eventstore.Scope) (known, guessed []string) {
	known = []string{scope.Repo}
	repos, _ := s.log.Repositories(ctx) // Without them, fewer places are tried.
	for _, repo := range repos {
		if slices.Contains(repo.Folders, scope.Repo) {
			known = append(known, repo.Folders...)
		} else {
			guessed = append(guessed, repo.Folders...)
		}
	}
	if locate.Exists(filepath.Join(scope.Repo, ".git")) {
		return known, nil
	}
	parent := filepath.Dir(scope.Repo)
	return known, slices.Concat([]string{"."}, clonesIn(parent), clonesIn(filepath.Dir(parent)), guessed)
}

func clonesIn(dir string) (folders []string) {
	entries, _ := os.ReadDir(dir) // It may be gone too.
	for _, entry := range entries {
		if folder := filepath.Join(dir, entry.Name()); locate.Exists(filepath.Join(folder, ".git", "objects")) {
			folders = append(folders, folder)
		}
	}
	return folders
}
