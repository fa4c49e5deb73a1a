package web

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/cmd/internal/feature/audit"
	"docket/domain/herald"
	"docket/domain/prflow"
	"docket/forge/local/locate"
	"docket/projections"
	"docket/projections/query"
)

// clone is a git folder in which to look for objects. They go by their content, so a guess does no harm.
type clone struct {
	gitDir  string
	guessed bool
}

// clonesOf lists those that may have an event's objects, the likeliest first. It guesses only once
// the event's own folder is gone: the first release did not record a linked worktree's main clone.
func (s *site) clonesOf(ctx context.Context, entry projections.Entry) (clones []clone) {
	known, others := []string{entry.Repo}, []string{}
	repos, _ := s.log.Repositories(ctx) // Without them, fewer places are tried.
	for _, repo := range repos {
		if slices.Contains(repo.Folders, entry.Repo) {
			known = append(known, repo.Folders...)
		} else {
			others = append(others, repo.Folders...)
		}
	}
	if main := s.mainClone(ctx, entry); main != "" && locate.Exists(main) {
		clones = append(clones, clone{gitDir: main})
	}
	if !locate.Exists(filepath.Join(entry.Repo, ".git")) {
		parent := filepath.Dir(entry.Repo)
		others = slices.Concat([]string{"."}, clonesIn(parent), clonesIn(filepath.Dir(parent)), others)
	} else {
		others = nil
	}
	for i, folder := range slices.Concat(known, others) {
		folder, _ = filepath.Abs(folder)
		tree, found := locate.Around(folder)
		if found && !slices.ContainsFunc(clones, func(c clone) bool { return c.gitDir == tree.CommonDir }) {
			clones = append(clones, clone{tree.CommonDir, i >= len(known) || tree.Top != folder})
		}
	}
	return clones
}

// mainClone returns what the event's run or flow recorded, if anything.
func (s *site) mainClone(ctx context.Context, entry projections.Entry) string {
	episode, _ := s.log.Episode(ctx, entry, entry.Seq+1)
	if started := projections.Last[herald.Started](episode); started != nil {
		return started.Clone
	} else if granted := projections.Last[prflow.Granted](episode); granted != nil {
		return granted.Clone
	}
	return ""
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

// cloneOf returns one of the repository's working trees that is still there, or nil.
func (s *site) cloneOf(ctx context.Context, repo query.Repository) *audit.Clone {
	folders := repo.Folders
	latest, _ := s.log.List(ctx, repo.Narrow(query.Filter{Types: []string{herald.Started{}.Type(), prflow.Granted{}.Type()}, Limit: 1}))
	for _, entry := range latest {
		folders = append(slices.Clip(folders), strings.TrimSuffix(s.mainClone(ctx, entry), "/.git"))
	}
	for _, folder := range folders {
		if clone, err := audit.Open(ctx, s.engine, s.log, folder); err == nil && clone.Top == folder {
			return clone
		}
	}
	return nil
}
