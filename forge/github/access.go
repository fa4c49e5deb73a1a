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

// Self implements forge.Reviews.
func (c *Client) Self(ctx context.Context) (change.User, error) {
	self, _, err := c.api.Users.Get(ctx, "")
	return user(self), c.conn.ReadError(ctx, err)
}

// Access implements forge.Reviews. A comment's author_association would be
// cheaper, but says nothing about permission.
func (c *Client) Access(ctx context.Context, who change.User) (change.Access, error) {
	// An app is no collaborator, and Copilot is the one that goes without the suffix.
	if bot := strings.HasSuffix(who.Login, "[bot]") || who.Login == "Copilot"; bot || who.Login == "" {
		return change.Access{Write: change.No, Bot: bot}, nil
	}
	path := c.path("/collaborators/%s/permission", url.PathEscape(who.Login))
	write, _, err := get(ctx, c, path, func(level *api.RepositoryPermissionLevel) (change.Confirmation, error) {
		return change.Confirm(level.GetPermission() == "write" || level.GetPermission() == "admin"), nil
	})
	switch {
	case errors.Is(err, forge.ErrNotFound):
		return change.Access{Write: change.No}, nil
	case wire.Denied(err):
		return change.Access{Write: c.evidentAccess(who)}, nil
	}
	return change.Access{Write: write}, err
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
