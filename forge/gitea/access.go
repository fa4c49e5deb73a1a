package gitea

import (
	"context"
	"errors"
	"net/http"
	"slices"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

// CanWrite implements forge.Reviews.
func (c *Client) CanWrite(ctx context.Context, who change.User) (bool, error) {
	if who.ID <= 0 {
		return false, nil // A deleted account, or Gitea Actions.
	}
	sdk, owner, repo := c.api(ctx)
	result, _, err := sdk.CollaboratorPermission(owner, repo, who.Login)
	if !answered(err) {
		return false, c.conn.ReadError(ctx, err)
	}
	if err == nil && result != nil && writable(result.Permission) {
		return true, nil
	}
	// Only admins may ask about others, and the answer overlooks most teams.
	can, err := c.inferWriteAccess(ctx, who)
	return can, c.conn.ReadError(ctx, err)
}

// answered is true also when Gitea says "no such thing" or "not for you to know".
func answered(err error) bool {
	return err == nil || errors.Is(err, forge.ErrNotFound) || wire.Status(err) == http.StatusForbidden
}

// inferWriteAccess starts from the possible assignees: everyone who can write,
// and the members of teams that can only read.
func (c *Client) inferWriteAccess(ctx context.Context, who change.User) (bool, error) {
	sdk, owner, repo := c.api(ctx)
	assignees, _, err := sdk.GetAssignees(owner, repo)
	if err != nil || !slices.ContainsFunc(assignees, func(u *api.User) bool { return user(u).ID == who.ID }) {
		return false, err
	}
	teams, _, err := sdk.GetRepoTeams(owner, repo)
	if wire.Status(err) == http.StatusMethodNotAllowed {
		return true, nil // Only organizations have teams.
	}
	if err != nil {
		return false, err
	}
	writers := slices.DeleteFunc(slices.Clone(teams), func(team *api.Team) bool {
		return !writable(team.Permission) && !writable(api.AccessMode(team.UnitsMap["repo.code"]))
	})
	if len(writers) == len(teams) {
		return true, nil
	}
	return amongWriters(sdk, owner, writers, who.Login)
}

// amongWriters looks for login in the teams, which hide their members from
// those outside them, and among the organization's owners.
func amongWriters(sdk *api.Client, org string, teams []*api.Team, login string) (bool, error) {
	for _, team := range teams {
		if _, _, err := sdk.GetTeamMember(team.ID, login); err == nil || !answered(err) {
			return err == nil, err
		}
	}
	role, _, err := sdk.GetOrgPermissions(org, login)
	if !answered(err) {
		return false, err
	}
	return err == nil && role.IsOwner, nil
}

func writable(mode api.AccessMode) bool {
	return mode == api.AccessModeWrite || mode == api.AccessModeAdmin || mode == api.AccessModeOwner
}
