// Package github speaks to github.com, ghe.com and GitHub Enterprise Server.
package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

// Hosted reports whether GitHub itself runs the host.
func Hosted(host string) bool { return host == "github.com" || strings.HasSuffix(host, ".ghe.com") }

// Configure points conn at the API of the GitHub whose pages are at root.
func Configure(conn *wire.Conn, root *url.URL) {
	conn.API = root.JoinPath("api/v3/")
	if Hosted(root.Host) {
		conn.API = &url.URL{Scheme: "https", Host: "api." + root.Host, Path: "/"}
		conn.WriteGap = time.Second
	}
}

// Client is a forge.Forge for one repository.
type Client struct {
	conn *wire.Conn
	api  *api.Client
	repo change.Repo
	// reviewers says, by login, whether those whose reviews were read can push.
	reviewers sync.Map
	// graphs holds, by request, the last graphRead that may be used again.
	graphs sync.Map
	// viewers holds the account of each wire.Login that only GraphQL would name.
	viewers sync.Map

	mu sync.Mutex
	// project is the repository's present name, once a reply has given it.
	project string
	cache   map[string]cached
	// swept is when the cache last lost what is out of use.
	swept time.Time
}

// New returns the client for repo.
func New(conn *wire.Conn, repo change.Repo) *Client {
	client := api.NewClient(&http.Client{Transport: withoutQuota{conn}})
	client.BaseURL = conn.API
	return &Client{conn: conn, api: client, repo: repo, cache: map[string]cached{}}
}

// withoutQuota renames the header by which go-github would keep a rate limit
// of its own beside the connection's.
type withoutQuota struct{ conn *wire.Conn }

func (w withoutQuota) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := w.conn.RoundTrip(req)
	if err == nil {
		resp.Header.Set("RateLimit-Reset", resp.Header.Get("X-RateLimit-Reset"))
		resp.Header.Del("X-RateLimit-Reset")
	}
	return resp, err
}

// learnName notes the present name. Calls to a former one cost a redirect each.
func (c *Client) learnName(repo *api.Repository) {
	if name := repo.GetFullName(); change.ValidProject(change.GitHub, name) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.project = name
	}
}

func (c *Client) name() (owner, repo string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	owner, repo, _ = strings.Cut(cmp.Or(c.project, c.repo.Project), "/")
	return owner, repo
}

// path returns the API path of something in the repository.
func (c *Client) path(format string, args ...any) string {
	owner, repo := c.name()
	return "repos/" + owner + "/" + repo + fmt.Sprintf(format, args...)
}

// Describe implements forge.Opener.
func (c *Client) Describe(ctx context.Context) (forge.Repository, error) {
	repo, _, err := get(ctx, c, c.path(""), func(repo *api.Repository) (forge.Repository, error) {
		if repo.GetFullName() == "" {
			return forge.Repository{}, wire.ErrIncomplete
		}
		c.learnName(repo)
		return *repository(repo), nil
	})
	return repo, err
}

func repository(repo *api.Repository) *forge.Repository {
	if repo == nil {
		return nil
	}
	return &forge.Repository{Project: repo.GetFullName(), DefaultBranch: repo.GetDefaultBranch(), Parent: repository(repo.Parent)}
}

func user(u *api.User) change.User { return change.User{ID: u.GetID(), Login: u.GetLogin()} }
