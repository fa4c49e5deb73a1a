package forward

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/guard"
	"docket/eventstore"
	"docket/forge/local/locate"
	"docket/projections"
)

// chooser says which events forward_repos matches.
type chooser struct {
	patterns [][]string
	names    func(ctx context.Context, folder string) []string
	chosen   map[place]bool
	// mixed holds the streams of commands that also act in a repository that does not match.
	mixed map[string]bool
}

// place is a working tree, with the names that its repository had then, if they were recorded.
type place struct{ folder, remotes string }

func newChooser(eng *engine.Engine, patterns []string) *chooser {
	c := &chooser{names: eng.Names, chosen: map[place]bool{}, mixed: map[string]bool{}}
	for _, pattern := range patterns {
		c.patterns = append(c.patterns, strings.Split(pattern, "*"))
	}
	return c
}

// matches asks of a command that acts in several repositories that all of them match.
func (c *chooser) matches(ctx context.Context, r eventstore.Record) bool {
	if c.mixed[r.Stream] || !c.chooses(ctx, place{r.Repo, r.Remotes}) {
		return false
	}
	entry := projections.Entry{Record: r}
	if !entry.In(guard.Machine.Kind) {
		return true
	}
	var subject guard.Subject
	switch event := entry.Event().(type) {
	case guard.Asked:
		subject = event.Subject
	case guard.Passed:
		subject = event.Subject
	case guard.Blocked:
		subject = event.Subject
	}
	for _, act := range subject.Acts {
		if act.Top != "" && act.Top != r.Repo && !c.chooses(ctx, place{folder: act.Top}) {
			c.mixed[r.Stream] = true
			return false
		}
	}
	return true
}

func (c *chooser) chooses(ctx context.Context, at place) bool {
	chosen, known := c.chosen[at]
	if !known {
		chosen = slices.ContainsFunc(c.spellings(ctx, at), func(spelling string) bool {
			return slices.ContainsFunc(c.patterns, func(pieces []string) bool { return domain.MatchPieces(pieces, spelling) })
		})
		c.chosen[at] = chosen
	}
	return chosen
}

// spellings returns the folder, that of its main working tree, and the repository's names.
func (c *chooser) spellings(ctx context.Context, at place) []string {
	all := append(strings.Fields(at.remotes), at.folder)
	if tree, found := locate.At(at.folder); at.folder != "" && found {
		if filepath.Base(tree.CommonDir) == ".git" {
			all = append(all, filepath.Dir(tree.CommonDir))
		}
		if at.remotes == "" {
			all = append(all, c.names(ctx, at.folder)...)
		}
	}
	return all
}
