// Package hosts knows which forge lives where and which token belongs to it.
//
// A token is bound to a host only by the user: in config.toml, in the
// environment, in .netrc or by a gh or glab login. A host that was merely named
// by a link, a model or a repository is called anonymously.
package hosts

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/forge"
	"docket/forge/gerrit"
	"docket/forge/gitea"
	"docket/forge/github"
	"docket/forge/gitlab"
	"docket/forge/internal/wire"
)

// Registry hands out forge clients. Keep one for the life of a process: it
// holds tokens, rate limits and ETags. It is safe for concurrent use.
type Registry struct {
	// Now is the clock by which a rate limit ends. Set it before first use.
	Now func() time.Time

	env        environment
	configured []site
	probed     sync.Map
	// accounts holds the logins that forges have told, by host name.
	accounts sync.Map

	mu      sync.Mutex
	conns   map[string]*wire.Conn
	clients map[change.Repo]forge.Poller
	secrets map[string]bool
}

// New checks the hosts of config.toml. It does no I/O.
func New(config map[string]Host, environ []string) (*Registry, error) {
	r := &Registry{
		Now: time.Now, env: environ,
		conns: map[string]*wire.Conn{}, clients: map[change.Repo]forge.Poller{}, secrets: map[string]bool{},
	}
	for _, name := range slices.Sorted(maps.Keys(config)) {
		s, err := config[name].site(name)
		if err != nil {
			return nil, err
		}
		r.configured = append(r.configured, s)
	}
	return r, nil
}

// Resolve returns the one form of a reference that was parsed from a link or
// given in parts: at its host's known address, with no relative root left in
// its project.
func (r *Registry) Resolve(ref change.Ref) change.Ref {
	if s, ok := r.known(ref.Host); ok && s.kind == ref.Kind {
		if given, err := url.Parse(ref.Root()); err == nil && given.Path == "" && ref.Kind == change.GitLab {
			ref.Project = s.withoutRoot(ref.Project)
		}
		ref.Repo = ref.At(s.root)
	}
	return ref
}

// Poller returns the client that watches repo, anonymously if there is no login.
func (r *Registry) Poller(_ context.Context, repo change.Repo) (forge.Poller, error) {
	client, _, err := r.client(repo)
	return client, err
}

// Forge returns the full client for repo, without calling the forge. It fails
// with forge.ErrAuth if there is no login.
func (r *Registry) Forge(ctx context.Context, repo change.Repo) (forge.Forge, error) {
	client, conn, err := r.client(repo)
	if err != nil {
		return nil, err
	}
	full, ok := client.(forge.Forge)
	if !ok {
		return nil, domain.Refuse("watch-only", "Docket can only watch changes on %s. Upload the change yourself, then watch its link.", repo.Kind.Name())
	}
	if err := conn.RequireLogin(ctx); err != nil {
		return nil, err
	}
	return full, nil
}

func (r *Registry) client(repo change.Repo) (forge.Poller, *wire.Conn, error) {
	s, err := r.siteOf(repo)
	if err != nil {
		return nil, nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	conn := r.conn(s)
	if r.clients[repo] == nil {
		client, err := newClient(conn, repo)
		if err != nil {
			return nil, nil, fmt.Errorf("connect to %s: %w", repo.Host, err)
		}
		r.clients[repo] = client
	}
	return r.clients[repo], conn, nil
}

// siteOf takes a known host's address from the user's settings, never from repo.
func (r *Registry) siteOf(repo change.Repo) (site, error) {
	s, ok := r.known(repo.Host)
	if ok && s.kind != repo.Kind {
		return site{}, domain.Refuse("wrong-forge", "%s is a %s host, not %s. Give the link to the change instead.", s.host(), s.kind.Name(), repo.Kind.Name())
	}
	if !ok {
		s = site{kind: repo.Kind, root: parseRoot(repo.Root())}
	}
	if s.root == nil || !change.ValidProject(repo.Kind, repo.Project) {
		return site{}, domain.Refuse("bad-project", "%q is not a repository on a forge. Check the link or the remote.", repo.String())
	}
	return s, nil
}

// conn returns the connection that a site's repositories share.
func (r *Registry) conn(s site) *wire.Conn {
	key := string(s.kind) + " " + s.root.String()
	if r.conns[key] == nil {
		conn := &wire.Conn{Host: s.host(), Now: r.Now, LoginHint: s.loginHint()}
		conn.FindLogin = func(ctx context.Context) wire.Login { return r.login(ctx, s) }
		map[change.Kind]func(*wire.Conn, *url.URL){
			change.GitHub: github.Configure, change.GitLab: gitlab.Configure, change.Gitea: gitea.Configure, change.Gerrit: gerrit.Configure,
		}[s.kind](conn, s.root)
		r.conns[key] = conn
	}
	return r.conns[key]
}

func newClient(conn *wire.Conn, repo change.Repo) (forge.Poller, error) {
	switch repo.Kind {
	case change.GitHub:
		return github.New(conn, repo), nil
	case change.GitLab:
		return gitlab.New(conn, repo)
	case change.Gitea:
		return gitea.New(conn, repo), nil
	case change.Gerrit:
		return gerrit.New(conn, repo), nil
	}
	return nil, fmt.Errorf("%q is no kind of forge", repo.Kind)
}

var _ = []forge.Forge{(*github.Client)(nil), (*gitlab.Client)(nil), (*gitea.Client)(nil)}

// environment is a list of NAME=value, in which the last of a name counts.
type environment []string

func (e environment) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
