// Package gitea speaks to Gitea and Forgejo.
package gitea

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

const (
	apiPath = "api/v1/"
	// pageSize is the most that Gitea allows by default.
	pageSize = 50
)

// Configure points conn at the API of the Gitea whose pages are at root.
func Configure(conn *wire.Conn, root *url.URL) { conn.API = root.JoinPath(apiPath) }

// Client is a forge.Forge for one repository.
type Client struct {
	conn *wire.Conn
	repo change.Repo
	// project is the repository's present name, once a reply has given it.
	project atomic.Pointer[string]
	// conflicts holds, by request, the two commits whose merge test was waited for in vain.
	conflicts sync.Map
	// strict holds the branches that have refused a head for lacking their commits. Only admins can read that rule.
	strict sync.Map
	// official holds the ids of those whose reviews Gitea counts, which takes write access.
	official sync.Map
	// asked holds each change.ReviewRequest by its id.
	asked sync.Map
	// dismissed says, by id, whether someone had dismissed a review that was since replaced.
	dismissed sync.Map
	// needs holds the approvalNeed of each request, by its number.
	needs sync.Map
	// commits holds the heldCommits of each request, by its number.
	commits sync.Map
	// merged holds the head that each merged request had, by its number.
	merged sync.Map
}

// New returns the client for repo.
func New(conn *wire.Conn, repo change.Repo) *Client { return &Client{conn: conn, repo: repo} }

// api returns the SDK bound to ctx, and the repository's name as last seen.
func (c *Client) api(ctx context.Context) (sdk *api.Client, owner, repo string) {
	// With no version to check, NewClient neither calls the server nor fails.
	sdk, _ = api.NewClient(strings.TrimSuffix(c.conn.API.String(), apiPath),
		api.SetHTTPClient(c.conn.Client()), api.SetContext(ctx), api.SetGiteaVersion(""))
	owner, repo, _ = strings.Cut(c.name(), "/")
	return sdk, owner, repo
}

func (c *Client) name() string { return *cmp.Or(c.project.Load(), &c.repo.Project) }

// path returns the API path of something in the repository.
func (c *Client) path(below string) string { return "repos/" + c.name() + "/" + below }

// decode reads something in the repository without the SDK.
func (c *Client) decode(ctx context.Context, below string, reply any) error {
	body, err := c.conn.Get(ctx, c.path(below))
	if err == nil {
		err = json.Unmarshal(body, reply)
	}
	return c.conn.ReadError(ctx, err)
}

func (c *Client) learnName(repo *api.Repository) {
	if repo != nil && change.ValidProject(change.Gitea, repo.FullName) {
		c.project.Store(new(repo.FullName))
	}
}

// list reads a list through an SDK call that takes paging options.
func list[T any](ctx context.Context, c *Client, call func(api.ListOptions) ([]*T, *api.Response, error)) wire.Pager[*T] {
	return func(page int) ([]*T, bool, error) {
		items, resp, err := call(api.ListOptions{Page: page, PageSize: pageSize})
		if err != nil {
			return nil, false, c.conn.ReadError(ctx, err)
		}
		// Some lists have no Link header and give only their total.
		total, _ := strconv.Atoi(resp.Header.Get("X-Total-Count"))
		more := resp.NextPage != 0 || resp.Header.Get("Link") == "" && len(items) > 0 && total > page*len(items)
		return slices.DeleteFunc(items, func(item *T) bool { return item == nil }), more, nil
	}
}

// listRaw reads a list for which the SDK lacks something, up to its first empty
// page. The path is below the repository, and ends in "?" or "&".
func listRaw[T any](ctx context.Context, c *Client, path string) ([]T, error) {
	return wire.All(c.conn, func(page int) (items []T, more bool, err error) {
		err = c.decode(ctx, fmt.Sprintf("%slimit=%d&page=%d", path, pageSize, page), &items)
		return items, len(items) > 0, err
	})
}

// Describe implements forge.Opener.
func (c *Client) Describe(ctx context.Context) (forge.Repository, error) {
	sdk, owner, name := c.api(ctx)
	repo, _, err := sdk.GetRepo(owner, name)
	if err == nil && repo.FullName == "" {
		err = wire.ErrIncomplete
	}
	if err != nil {
		return forge.Repository{}, c.conn.ReadError(ctx, err)
	}
	c.learnName(repo)
	return *repository(repo), nil
}

// Tip implements forge.Opener.
func (c *Client) Tip(ctx context.Context, name string) (string, error) {
	var branch struct{ Commit struct{ ID string } }
	err := c.decode(ctx, "branches/"+url.PathEscape(name), &branch)
	return branch.Commit.ID, err
}

func repository(repo *api.Repository) *forge.Repository {
	if repo == nil {
		return nil
	}
	return &forge.Repository{Project: repo.FullName, DefaultBranch: repo.DefaultBranch, Parent: repository(repo.Parent)}
}

// write makes a call that changes something. Gitea answers one that uses a
// repository's former name with a redirect, so the present name comes first.
func (c *Client) write(ctx context.Context, call func(sdk *api.Client, owner, repo string) error) error {
	if c.project.Load() == nil {
		if _, err := c.Describe(ctx); err != nil {
			return err
		}
	}
	return c.conn.WriteError(ctx, call(c.api(ctx)))
}

// Self implements forge.Reviews.
func (c *Client) Self(ctx context.Context) (change.User, error) {
	sdk, _, _ := c.api(ctx)
	self, _, err := sdk.GetMyUserInfo()
	return user(self), c.conn.ReadError(ctx, err)
}

func user(u *api.User) change.User {
	if u == nil {
		return change.User{}
	}
	return change.User{ID: u.ID, Login: u.UserName}
}
