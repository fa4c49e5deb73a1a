package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/eventstore"
	"docket/forge/hosts"
	"docket/forge/local/git"
	"docket/forge/local/locate"
)

// Attendance is the agent of a session, as of its latest hook.
type Attendance struct {
	// Agent is pi, claude or codex, and Dir the session's folder.
	Agent, Model, Dir string
}

// Attend says who works in a session, for the events that it appends from now on.
func (e *Engine) Attend(session string, a Attendance) { e.identities.sessions.Store(session, a) }

// NoteAccount says who the user is on a repository's forge, for the same events.
func (e *Engine) NoteAccount(repo change.Repo, self change.User) {
	e.anyForges().NoteAccount(repo, self)
}

// User returns the git identity that the user has in a folder.
func (e *Engine) User(ctx context.Context, dir string) string {
	return cmp.Or(e.cloneAt(ctx, dir, (*Engine).askGit).user, e.userOf(git.Identity{}), "user "+strconv.Itoa(os.Getuid()))
}

// Names returns those that the repository in a folder has now.
func (e *Engine) Names(ctx context.Context, dir string) []string {
	return e.cloneAt(ctx, dir, (*Engine).askGit).names
}

// identities is what the engine knows of sessions by id, and of clones by folder.
type identities struct{ sessions, clones sync.Map }

// clone is a folder's identity, as of an edition of its settings.
type clone struct {
	names         []string
	user, edition string
	// asked is when git last was.
	asked time.Time
}

// cloneSpan is how long a change to git's global settings can go unnoticed.
const cloneSpan = time.Minute

// identify adds to a scope who is at work there, and in which repository.
func (e *Engine) identify(ctx context.Context, scope eventstore.Scope, read cloneReader) eventstore.Scope {
	found, _ := e.identities.sessions.Load(scope.Session)
	attendance, _ := found.(Attendance)
	scope.Agent, scope.Model = attendance.Agent, domain.OneLine(attendance.Model)
	dir := cmp.Or(scope.Repo, attendance.Dir)
	if dir == "" {
		return scope
	}
	c := e.cloneAt(context.WithoutCancel(ctx), dir, read)
	scope.User = c.user
	if scope.Repo != "" {
		scope.Remotes = strings.Join(c.names, " ")
	}
	for _, name := range c.names {
		scope.Login = cmp.Or(scope.Login, domain.OneLine(e.anyForges().Account(name)))
	}
	return scope
}

// cloneAt goes by what it last read if the folder is gone, or cannot be read.
func (e *Engine) cloneAt(ctx context.Context, dir string, read cloneReader) clone {
	found, _ := e.identities.clones.Load(dir)
	last, _ := found.(clone)
	tree, _ := locate.Around(dir)
	tree.Top = cmp.Or(tree.Top, dir)
	// By content, since git also writes the file anew when nothing in it changes.
	text, _ := os.ReadFile(filepath.Join(tree.CommonDir, "config"))
	edition := string(text)
	if !locate.Exists(dir) {
		return last
	} else if last.edition != edition {
		last = clone{}
	}
	c := read(e, ctx, tree, last)
	c.edition = edition
	e.identities.clones.Store(dir, c)
	return c
}

// cloneReader brings up to date what is known of a clone.
type cloneReader func(e *Engine, ctx context.Context, tree locate.Tree, last clone) clone

func (e *Engine) askGit(ctx context.Context, tree locate.Tree, last clone) clone {
	if time.Since(last.asked) < cloneSpan && (len(last.names) > 0 || tree.GitDir == "") {
		return last
	}
	repo := &git.Repo{Top: tree.Top}
	id, err := repo.Identity(ctx)
	if err != nil {
		e.Log().Warn("cannot read git's settings", "folder", tree.Top, "error", err)
		return last
	}
	c := clone{names: e.NamesOf(ctx, tree.Top, id.URLs), user: e.userOf(id), asked: time.Now()}
	if len(c.names) == 0 && !last.asked.IsZero() && len(last.names) > 0 {
		c.names = last.names // The first commit takes a walk of the whole history.
	} else if len(c.names) == 0 {
		c.names = RootNames(ctx, repo)
	}
	return c
}

func (e *Engine) readSettings(ctx context.Context, tree locate.Tree, last clone) clone {
	if last.names == nil {
		last.names = e.NamesOf(ctx, tree.Top, tree.RemoteURLs())
	}
	return last
}

// userOf lets the environment win, as git does.
func (e *Engine) userOf(id git.Identity) string {
	user := cmp.Or(e.Getenv("GIT_AUTHOR_NAME"), id.Name, e.Getenv("USER"))
	if email := cmp.Or(e.Getenv("GIT_AUTHOR_EMAIL"), id.Email, e.Getenv("EMAIL")); email != "" {
		user += " <" + email + ">"
	}
	return domain.OneLine(strings.TrimSpace(user))
}

// NamesOf returns the names, as in eventstore.Scope.Remotes, of the repositories
// that a working tree reaches at those URLs.
func (e *Engine) NamesOf(ctx context.Context, top string, urls []string) (names []string) {
	for _, url := range slices.Compact(slices.Clone(urls)) {
		name := strings.ReplaceAll(domain.OneLine(e.nameOf(ctx, top, url)), " ", "%20")
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// nameOf is "" for a URL so broken that its name could hold part of a password.
func (e *Engine) nameOf(ctx context.Context, top, url string) string {
	path := strings.TrimPrefix(url, "file://")
	if name := e.anyForges().Name(ctx, url); name != "" && !strings.Contains(name, "@") {
		return name
	} else if name != "" || strings.Contains(path, "://") {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(top, path)
	}
	return filepath.Clean(strings.TrimSuffix(locate.Real(path), ".git"))
}

// RootNames returns the name that a repository has while it has no remote, unless
// it has no commit either.
func RootNames(ctx context.Context, repo *git.Repo) []string {
	if root := repo.Root(ctx); root != "" {
		return []string{"root:" + root}
	}
	return nil
}

// anyForges knows only the usual hosts while config.toml is broken.
func (e *Engine) anyForges() *hosts.Registry {
	forges, err := e.Forges()
	if err != nil {
		forges, _ = hosts.New(nil, e.env) // Only a configured host can be wrong.
	}
	return forges
}
