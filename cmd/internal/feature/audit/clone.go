package audit

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/cmd/internal/engine"
	"docket/forge/local/git"
	"docket/forge/local/locate"
	"docket/projections/answer"
	"docket/projections/query"
)

// Clone is a working tree that a log is asked about. It is an answer.Clone.
type Clone struct {
	*git.Repo
	engine *engine.Engine
	log    *query.Log

	once   sync.Once
	events query.Filter
	err    error
	// Untold lists, after Events, the team's folders of which nothing tells the repository.
	Untold []query.Clone
}

// Open returns the working tree around dir, or git.ErrNotRepository.
func Open(ctx context.Context, eng *engine.Engine, log *query.Log, dir string) (*Clone, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	return &Clone{Repo: repo, engine: eng, log: log}, nil
}

// asked keeps a nil Clone from passing for one.
func (c *Clone) asked() answer.Clone {
	if c == nil {
		return nil
	}
	return c
}

// Events picks those of the repository, in any worktree or clone and on any machine.
func (c *Clone) Events(ctx context.Context) (query.Filter, error) {
	c.once.Do(func() {
		if c.log.Team() == nil {
			c.events, c.err = c.localEvents(ctx, c.log)
		} else {
			c.events, c.err = c.teamEvents(ctx)
		}
	})
	return c.events, c.err
}

// localEvents seldom needs git, because this machine's events name a remote as it is written here.
func (c *Clone) localEvents(ctx context.Context, log *query.Log) (query.Filter, error) {
	tree := locate.Tree{Top: c.Top, GitDir: c.GitDir, CommonDir: c.CommonDir}
	urls := tree.RemoteURLs()
	// Other clones may have this one as their remote.
	f := query.Filter{Repos: c.Worktrees(), Remotes: c.engine.NamesOf(ctx, c.Top, append(urls, c.Main()))}
	if len(urls) > 0 {
		return f, nil
	}
	// Finding the first commit takes a walk of the whole history, which an event has had already.
	latest, err := log.List(ctx, query.Filter{Repos: f.Repos, AnyOf: []string{query.PrintTerm}, Limit: 1})
	if len(latest) > 0 {
		f.Remotes = append(f.Remotes, slices.DeleteFunc(latest[0].Names(), func(name string) bool { return !isRoot(name) })...)
	} else {
		f.Remotes = append(f.Remotes, engine.RootNames(ctx, c.Repo)...)
	}
	return f, err
}

func isRoot(name string) bool { return strings.HasPrefix(name, "root:") }

func (c *Clone) teamEvents(ctx context.Context) (f query.Filter, err error) {
	id, err := c.Identity(ctx)
	if err != nil {
		return f, err
	}
	f.Remotes = append(c.engine.NamesOf(ctx, c.Top, id.URLs), engine.RootNames(ctx, c.Repo)...)
	if len(f.Remotes) == 0 {
		return query.Filter{Repos: c.Worktrees()}, nil
	}
	f.Clones, err = c.unnamedClones(ctx, f.Remotes, c.Worktrees())
	return f, err
}

// unnamedClones finds the repository among the team's folders whose events do not name one.
func (c *Clone) unnamedClones(ctx context.Context, names, folders []string) (clones []query.Clone, _ error) {
	unnamed, err := c.log.Unnamed(ctx)
	if err != nil {
		return nil, err
	}
	for _, other := range unnamed {
		theirNames, commits, err := c.evidence(ctx, other)
		if err != nil {
			return nil, err
		}
		shared, _ := c.Present(ctx, commits...) // What git cannot read is no evidence.
		namesake := func(name string) bool { return filepath.Base(name) == filepath.Base(other.Folder) }
		switch {
		case slices.ContainsFunc(theirNames, func(name string) bool { return slices.Contains(names, name) }):
			clones = append(clones, other)
		case len(theirNames) > 0:
		case len(shared) > 0 || slices.ContainsFunc(slices.Concat(folders, names), namesake):
			clones = append(clones, other)
		default:
			c.Untold = append(c.Untold, other)
		}
	}
	return clones, nil
}

// These read the JSON of any event, since each kind keeps them in a place of its own.
var (
	pushURL  = regexp.MustCompile(`"urls":\["([^"\\]+)"`)
	commitID = regexp.MustCompile(`"(?:commit|commits|parent|head|start|mergeCommit)":\[?"([0-9a-f]{40,64})"`)
)

// evidence returns the repositories and the commits that a folder's latest events name.
func (c *Clone) evidence(ctx context.Context, of query.Clone) (names, commits []string, _ error) {
	entries, err := c.log.List(ctx, query.Filter{Origin: of.Origin, Repos: []string{of.Folder}, Limit: 500})
	var urls []string
	for _, entry := range entries {
		names = append(names, slices.DeleteFunc(entry.Names(), isRoot)...)
		for _, match := range pushURL.FindAllSubmatch(entry.Data, -1) {
			urls = append(urls, string(match[1]))
		}
		for _, match := range commitID.FindAllSubmatch(entry.Data, -1) {
			commits = append(commits, string(match[1]))
		}
	}
	slices.Sort(urls)
	return append(names, c.engine.NamesOf(ctx, of.Folder, urls)...), commits, err
}
