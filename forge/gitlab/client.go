// Package gitlab speaks to gitlab.com and self-managed GitLab.
package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"sync"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

const pageSize = 100

// Configure points conn at the API of the GitLab whose pages are at root.
func Configure(conn *wire.Conn, root *url.URL) { conn.API = root.JoinPath("api/v4/") }

// Client is a forge.Forge for one project.
type Client struct {
	conn *wire.Conn
	api  *api.Client
	repo change.Repo
	// ids holds the number of each project path seen. A number outlives a
	// move, after which GitLab refuses writes to the path.
	ids sync.Map
}

// New returns the client for repo.
func New(conn *wire.Conn, repo change.Repo) (*Client, error) {
	client, err := api.NewAuthSourceClient(api.Unauthenticated{},
		api.WithBaseURL(conn.API.String()), api.WithHTTPClient(conn.Client()), api.WithoutRetries(), api.WithCustomLimiter(unlimited{}))
	return &Client{conn: conn, api: client, repo: repo}, err
}

// unlimited leaves rate limits to the connection.
type unlimited struct{}

func (unlimited) Wait(context.Context) error { return nil }

// pid names the project in a read, without a call to learn its number.
func (c *Client) pid() any {
	if id, ok := c.ids.Load(c.repo.Project); ok {
		return id
	}
	return c.repo.Project
}

// id returns the number of the project at path.
func (c *Client) id(ctx context.Context, path string) (int64, error) {
	if id, ok := c.ids.Load(path); ok {
		return id.(int64), nil
	}
	project, err := c.project(ctx, path)
	if err != nil {
		return 0, err
	}
	c.ids.Store(path, project.ID)
	return project.ID, nil
}

func (c *Client) project(ctx context.Context, pid any) (*api.Project, error) {
	project, _, err := c.api.Projects.GetProject(pid, nil, api.WithContext(ctx))
	if err == nil && (project == nil || project.ID == 0) {
		err = wire.ErrIncomplete
	}
	return project, c.conn.ReadError(ctx, err)
}

// all reads a whole list through a call that takes request options.
func all[T any](ctx context.Context, c *Client, call func(...api.RequestOptionFunc) ([]*T, *api.Response, error)) ([]*T, error) {
	return wire.All(c.conn, func(page int) ([]*T, bool, error) {
		items, resp, err := call(api.WithContext(ctx), api.WithOffsetPaginationParameters(int64(page)))
		if err != nil {
			return nil, false, c.conn.ReadError(ctx, err)
		}
		return slices.DeleteFunc(items, func(item *T) bool { return item == nil }), resp.NextPage != 0, nil
	})
}

var fullPages = api.ListOptions{PerPage: pageSize}

// decode reads a reply of which the library's types lack a part.
func (c *Client) decode(ctx context.Context, path string, reply any) error {
	req, err := c.api.NewRequest(http.MethodGet, path, nil, []api.RequestOptionFunc{api.WithContext(ctx)})
	if err == nil {
		_, err = c.api.Do(req, reply)
	}
	return c.conn.ReadError(ctx, err)
}

// graphQL makes one call. The library's own would drop a relative root.
func (c *Client) graphQL(ctx context.Context, query string, variables map[string]string, reply any) error {
	body := map[string]any{"query": query, "variables": variables}
	req, err := c.api.NewRequestToURL(http.MethodPost, c.conn.API.JoinPath("../graphql"), body, []api.RequestOptionFunc{api.WithContext(ctx)})
	if err == nil {
		_, err = c.api.Do(req, reply)
	}
	return err
}

// Describe implements forge.Opener.
func (c *Client) Describe(ctx context.Context) (forge.Repository, error) {
	var project struct {
		projectSummary
		Parent *projectSummary `json:"forked_from_project"`
	}
	// The library's type for a parent lacks its default branch.
	err := c.decode(ctx, "projects/"+api.PathEscape(fmt.Sprint(c.pid())), &project)
	if err == nil && project.ID == 0 {
		err = wire.ErrIncomplete
	}
	if err != nil {
		return forge.Repository{}, c.conn.ReadError(ctx, err)
	}
	c.ids.Store(c.repo.Project, project.ID)
	repo := project.repository()
	if project.Parent != nil {
		repo.Parent = new(project.Parent.repository())
	}
	return repo, nil
}

type projectSummary struct {
	ID            int64  `json:"id"`
	Path          string `json:"path_with_namespace"`
	DefaultBranch string `json:"default_branch"`
}

func (p projectSummary) repository() forge.Repository {
	return forge.Repository{Project: p.Path, DefaultBranch: p.DefaultBranch}
}

// Self implements forge.Reviews.
func (c *Client) Self(ctx context.Context) (change.User, error) {
	self, _, err := c.api.Users.CurrentUser(api.WithContext(ctx))
	if err != nil || self == nil {
		return change.User{}, c.conn.ReadError(ctx, cmp.Or(err, wire.ErrIncomplete))
	}
	return change.User{ID: self.ID, Login: self.Username}, nil
}

// Access implements forge.Reviews. The bots of access tokens are members like
// any other, and only a profile tells them from people.
func (c *Client) Access(ctx context.Context, who change.User) (change.Access, error) {
	profile, _, err := c.api.Users.GetUser(who.ID, api.GetUsersOptions{}, api.WithContext(ctx))
	if err != nil && !wire.Denied(err) {
		return change.Access{}, c.conn.ReadError(ctx, err)
	}
	access := change.Access{Bot: profile != nil && profile.Bot || botName().MatchString(who.Login)}
	member, _, err := c.api.ProjectMembers.GetInheritedProjectMember(c.pid(), who.ID, api.WithContext(ctx))
	switch {
	case err == nil, errors.Is(err, forge.ErrNotFound):
		access.Write = change.Confirm(member != nil && member.AccessLevel >= api.DeveloperPermissions)
	case wire.Denied(err):
		access.Write = change.Unconfirmed
	default:
		return change.Access{}, c.conn.ReadError(ctx, err)
	}
	return access, nil
}

// botName is for a profile that cannot be read.
var botName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^((project|group)_\d+_bot|service_account_)`) })

// Tip implements forge.Opener.
func (c *Client) Tip(ctx context.Context, name string) (string, error) {
	branch, _, err := c.api.Branches.GetBranch(c.pid(), name, api.WithContext(ctx))
	if err == nil && (branch == nil || branch.Commit == nil) {
		err = wire.ErrIncomplete
	}
	if err != nil {
		return "", c.conn.ReadError(ctx, err)
	}
	return branch.Commit.ID, nil
}
