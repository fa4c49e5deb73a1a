package forward

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/guard"
	"docket/domain/journal"
	"docket/domain/notice"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/forge/local/locate"
	"docket/projections"
)

// chooser says which events forward_repos matches.
type chooser struct {
	patterns [][]string
	eng      *engine.Engine
	// everything is set by the pattern "*", which needs no look at an event.
	everything bool
	chosen     map[place]bool
	// streams says whether all that a recent command or step has acted on matches.
	streams map[string]bool
}

// mostStreams bounds how many are remembered.
const mostStreams = 10_000

// place is a working tree, with the names that its repository had then, if they were recorded.
type place struct{ folder, remotes string }

func newChooser(eng *engine.Engine, patterns []string) *chooser {
	c := &chooser{eng: eng, everything: slices.Contains(patterns, "*"), chosen: map[place]bool{}, streams: map[string]bool{}}
	for _, pattern := range patterns {
		c.patterns = append(c.patterns, strings.Split(pattern, "*"))
	}
	return c
}

// matches asks that the working tree of an event match, and every other repository that it is about.
func (c *chooser) matches(ctx context.Context, r eventstore.Record) (bool, error) {
	entry, at := projections.Entry{Record: r}, place{r.Repo, r.Remotes}
	switch {
	case c.everything:
		return true, nil
	case !c.chooses(ctx, at):
		return false, nil
	case entry.In(guard.Machine.Kind), entry.In(journal.Machine.Kind):
		return c.matchesStream(ctx, r)
	case entry.In(watch.Machine.Kind), entry.In(notice.Machine.Kind):
		return c.choosesAll(ctx, at, watchedBy(entry.Event())), nil
	}
	return true, nil
}

// matchesStream goes by the earlier events of a command or step too, which another process may have forwarded.
func (c *chooser) matchesStream(ctx context.Context, r eventstore.Record) (bool, error) {
	matches, known := c.streams[r.Stream]
	records := []eventstore.Record{r}
	if !known && r.Version > 1 {
		store, err := c.eng.Store(ctx)
		if err == nil {
			records, err = store.Stream(ctx, r.Stream, 0)
		}
		if err != nil {
			return false, err
		}
	}
	if len(c.streams) >= mostStreams {
		clear(c.streams)
	}
	c.streams[r.Stream] = (matches || !known) && !slices.ContainsFunc(records, func(r eventstore.Record) bool { return c.strays(ctx, r) })
	return c.streams[r.Stream], nil
}

// strays reports whether an event is about anything that is not known to match.
func (c *chooser) strays(ctx context.Context, r eventstore.Record) bool {
	folders, projects, known := reach((projections.Entry{Record: r}).Event(), r.Repo)
	return !known || !c.choosesAll(ctx, place{r.Repo, r.Remotes}, projects) ||
		slices.ContainsFunc(folders, func(top string) bool { return top != r.Repo && !c.chooses(ctx, place{folder: top}) })
}

// choosesAll reports whether each project is a remote of the working tree, or matches by its own name.
func (c *chooser) choosesAll(ctx context.Context, at place, projects []project) bool {
	return !slices.ContainsFunc(projects, func(p project) bool {
		remotes := c.remotesOf(ctx, at)
		return !slices.ContainsFunc(remotes, p.is) && !slices.ContainsFunc(append(remotes, ""), func(remote string) bool {
			host, _, _ := strings.Cut(remote, "/")
			host = cmp.Or(p.host, host)
			return host != "" && c.fits(host+"/"+p.path)
		})
	})
}

func (c *chooser) chooses(ctx context.Context, at place) bool {
	chosen, known := c.chosen[at]
	if !known {
		chosen = slices.ContainsFunc(c.spellings(ctx, at), c.fits)
		c.chosen[at] = chosen
	}
	return chosen
}

func (c *chooser) fits(spelling string) bool {
	return slices.ContainsFunc(c.patterns, func(pieces []string) bool { return domain.MatchPieces(pieces, spelling) })
}

// spellings returns the folder, that of its main working tree, and the repository's names.
func (c *chooser) spellings(ctx context.Context, at place) []string {
	all := append(c.remotesOf(ctx, at), at.folder)
	if tree, found := locate.At(at.folder); at.folder != "" && found && filepath.Base(tree.CommonDir) == ".git" {
		all = append(all, filepath.Dir(tree.CommonDir))
	}
	return all
}

func (c *chooser) remotesOf(ctx context.Context, at place) []string {
	if at.remotes == "" && at.folder != "" {
		if _, found := locate.At(at.folder); found {
			return slices.Clone(c.eng.Names(ctx, at.folder))
		}
	}
	return strings.Fields(at.remotes)
}
