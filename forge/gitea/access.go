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

// Access implements forge.Reviews. Gitea's API marks no account as a bot.
func (c *Client) Access(ctx context.Context, who change.User) (change.Access, error) {
	if who.ID <= 0 {
		return change.Access{Write: change.No, Bot: who.ID == actionsID}, nil // Or a deleted account.
	}
	write, err := c.writeAccess(ctx, who)
	if err != nil && !wire.Denied(err) {
		return change.Access{}, c.conn.ReadError(ctx, err)
	}
	if _, official := c.official.Load(who.ID); official && write == change.Unconfirmed {
		write = change.Yes
	}
	return change.Access{Write: write}, nil
}

const actionsID = -2

// writeAccess is Unconfirmed whenever it fails.
func (c *Client) writeAccess(ctx context.Context, who change.User) (change.Confirmation, error) {
	sdk, owner, repo := c.api(ctx)
	// Only admins may ask about others, and the answer overlooks most teams.
	result, _, err := sdk.CollaboratorPermission(owner, repo, who.Login)
	if err != nil && !wire.Denied(err) {
		return change.Unconfirmed, err
	} else if err == nil && result != nil && writable(result.Permission) {
		return change.Yes, nil
	}
	return c.inferWriteAccess(ctx, who)
}

// inferWriteAccess starts from the possible assignees: everyone who can write,
// and the members of teams that can only read.
func (c *Client) inferWriteAccess(ctx context.Context, who change.User) (change.Confirmation, error) {
	sdk, owner, repo := c.api(ctx)
	assignees, _, err := sdk.GetAssignees(owner, repo)
	if err != nil {
		return change.Unconfirmed, err
	} else if !among(assignees, who) {
		return change.No, nil
	}
	teams, _, err := sdk.GetRepoTeams(owner, repo)
	if wire.Status(err) == http.StatusMethodNotAllowed {
		return change.Yes, nil // Only organizations have teams.
	} else if err != nil {
		return change.Unconfirmed, err
	}
	writers := slices.DeleteFunc(slices.Clone(teams), func(team *api.Team) bool {
		return !writable(team.Permission) && !writable(api.AccessMode(team.UnitsMap["repo.code"]))
	})
	if len(writers) == len(teams) {
		return change.Yes, nil
	}
	return c.amongWriters(ctx, writers, who)
}

func (c *Client) amongWriters(ctx context.Context, writers []*api.Team, who change.User) (change.Confirmation, error) {
	answer := change.No
	for _, team := range writers {
		member, err := c.inTeam(ctx, team, who)
		switch {
		case wire.Denied(err):
			answer = change.Unconfirmed
		case err != nil:
			return change.Unconfirmed, err
		case member:
			return change.Yes, nil
		}
	}
	if answer == change.No {
		return c.unlessCollaborator(ctx, who)
	}
	return answer, nil
}

// inTeam is denied to those outside the team, unless it is that of the owners.
func (c *Client) inTeam(ctx context.Context, team *api.Team, who change.User) (bool, error) {
	sdk, org, _ := c.api(ctx)
	if team.Permission == api.AccessModeOwner {
		role, _, err := sdk.GetOrgPermissions(org, who.Login)
		return err == nil && role.IsOwner, err
	}
	members, err := wire.All(c.conn, list(ctx, c, func(page api.ListOptions) ([]*api.User, *api.Response, error) {
		return sdk.ListTeamMembers(team.ID, api.ListTeamMembersOptions{ListOptions: page})
	}))
	return among(members, who), err
}

// unlessCollaborator is No, except for a collaborator, whose access only admins see.
func (c *Client) unlessCollaborator(ctx context.Context, who change.User) (change.Confirmation, error) {
	sdk, owner, repo := c.api(ctx)
	collaborator, _, err := sdk.IsCollaborator(owner, repo, who.Login)
	if errors.Is(err, forge.ErrNotFound) || err == nil && !collaborator {
		return change.No, nil
	}
	return change.Unconfirmed, err
}

func among(users []*api.User, who change.User) bool {
	return slices.ContainsFunc(users, func(u *api.User) bool { return user(u).ID == who.ID })
}

func writable(mode api.AccessMode) bool {
	return mode == api.AccessModeWrite || mode == api.AccessModeAdmin || mode == api.AccessModeOwner
}
