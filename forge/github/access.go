package github

import (
	"context"
	"errors"
	"net/url"
	"strings"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

const viewerQuery = `query Viewer { viewer { databaseId login } }`

// Self implements forge.Reviews.
func (c *Client) Self(ctx context.Context) (self change.User, err error) {
	allowed, err := c.conn.IfAllowed(ctx, "user", func() (err error) {
		self, _, err = get(ctx, c, "user", func(u *api.User) (change.User, error) { return user(u), nil })
		return err
	})
	if allowed || err != nil {
		return self, err
	}
	return c.viewer(ctx)
}

// viewer names the account of an app's or a workflow's token, which REST will not.
func (c *Client) viewer(ctx context.Context) (change.User, error) {
	if known, ok := c.viewers.Load(c.conn.Login(ctx)); ok {
		return known.(change.User), nil
	}
	var data struct {
		Viewer struct {
			DatabaseID int64
			Login      string
		}
	}
	err := c.graphQL(wire.Reading(ctx), viewerQuery, nil, &data)
	if err == nil && data.Viewer.Login == "" {
		err = wire.ErrIncomplete
	}
	if err != nil {
		return change.User{}, c.conn.ReadError(ctx, err)
	}
	self := change.User{ID: data.Viewer.DatabaseID, Login: data.Viewer.Login}
	c.viewers.Store(c.conn.Login(ctx), self)
	return self, nil
}

// Access implements forge.Reviews. A comment's author_association would be
// cheaper, but says nothing about permission.
func (c *Client) Access(ctx context.Context, who change.User) (change.Access, error) {
	if bot := isBot(who.Login); bot || who.Login == "" { // An app is no collaborator.
		return change.Access{Write: change.No, Bot: bot}, nil
	}
	write, err := c.canWrite(ctx, who.Login)
	switch {
	case errors.Is(err, forge.ErrNotFound):
		return change.Access{Write: change.No}, nil
	case wire.Denied(err):
		return change.Access{Write: c.evidentAccess(who)}, nil
	}
	return change.Access{Write: write}, err
}

// isBot knows Copilot as the one app that goes without the suffix.
func isBot(login string) bool {
	return strings.HasSuffix(login, "[bot]") || strings.EqualFold(login, "Copilot")
}

func (c *Client) canWrite(ctx context.Context, login string) (change.Confirmation, error) {
	path := c.path("/collaborators/%s/permission", url.PathEscape(login))
	write, _, err := get(ctx, c, path, func(level *api.RepositoryPermissionLevel) (change.Confirmation, error) {
		return change.Confirm(level.GetPermission() == "write" || level.GetPermission() == "admin"), nil
	})
	return write, err
}

// evidentAccess is for a token that may not ask, such as that of someone who works in a fork.
func (c *Client) evidentAccess(who change.User) change.Confirmation {
	if owner, _ := c.name(); strings.EqualFold(who.Login, owner) {
		return change.Yes
	}
	if canPush, reviewed := c.reviewers.Load(who.Login); reviewed {
		return change.Confirm(canPush.(bool))
	}
	return change.Unconfirmed
}
