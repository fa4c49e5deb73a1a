package gitea

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

// Resolve implements forge.Reviews.
func (c *Client) Resolve(context.Context, int, change.Comment) error {
	return c.conn.Fail(forge.ErrRefused, "Docket does not resolve threads on Gitea, which never demands it")
}

// AskReview implements forge.Reviews.
func (c *Client) AskReview(ctx context.Context, number int, reviewers []string) error {
	logins, teams := wire.SplitTeams(reviewers)
	return c.write(ctx, func(sdk *api.Client, owner, repo string) error {
		_, err := sdk.CreateReviewRequests(owner, repo, int64(number), api.PullReviewRequestOptions{Reviewers: logins, TeamReviewers: teams})
		if errors.Is(err, forge.ErrNotFound) {
			return wire.As(forge.ErrRefused, err) // It names the one that does not exist.
		}
		return err
	})
}

// Vet implements forge.Opener.
func (c *Client) Vet(ctx context.Context, reviewers, labels []string) error {
	sdk, _, _ := c.api(ctx)
	logins, _ := wire.SplitTeams(reviewers)
	for _, login := range logins {
		if _, _, err := sdk.GetUserInfo(login); errors.Is(err, forge.ErrNotFound) {
			return c.conn.NoSuchReviewer(login)
		} else if err != nil && !wire.Denied(err) {
			return c.conn.ReadError(ctx, err)
		}
	}
	_, err := c.labelIDs(ctx, labels)
	return err
}

// AddLabels implements forge.Finisher. It sends ids, because Gitea passes over a name that it does not know.
func (c *Client) AddLabels(ctx context.Context, number int, names []string) error {
	ids, err := c.labelIDs(ctx, names)
	if err != nil {
		return err
	}
	return c.write(ctx, func(sdk *api.Client, owner, repo string) error {
		_, _, err := sdk.AddIssueLabels(owner, repo, int64(number), api.IssueLabelsOption{Labels: ids})
		return err
	})
}

func (c *Client) labelIDs(ctx context.Context, names []string) (ids []int64, _ error) {
	if len(names) == 0 {
		return nil, nil
	}
	known, err := c.labels(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		i := slices.IndexFunc(known, func(label *api.Label) bool { return strings.EqualFold(label.Name, name) })
		if i < 0 {
			return nil, c.conn.Fail(forge.ErrRefused, fmt.Sprintf("the repository has no label %q. Create it there first", name))
		}
		ids = append(ids, known[i].ID)
	}
	return ids, nil
}

// labels returns the repository's, and then those of its organization, if it has one.
func (c *Client) labels(ctx context.Context) ([]*api.Label, error) {
	sdk, owner, repo := c.api(ctx)
	own, err := wire.All(c.conn, list(ctx, c, func(page api.ListOptions) ([]*api.Label, *api.Response, error) {
		return sdk.ListRepoLabels(owner, repo, api.ListLabelsOptions{ListOptions: page})
	}))
	if err != nil {
		return nil, err
	}
	shared, err := wire.All(c.conn, list(ctx, c, func(page api.ListOptions) ([]*api.Label, *api.Response, error) {
		return sdk.ListOrgLabels(owner, api.ListOrgLabelsOptions{ListOptions: page})
	}))
	if wire.Denied(err) {
		return own, nil
	}
	return append(own, shared...), err
}

// Retarget implements forge.Finisher.
func (c *Client) Retarget(ctx context.Context, number int, target string) error {
	err := c.edit(ctx, number, api.EditPullRequestOption{Base: target})
	if wire.Says(err, "new base") {
		return wire.As(forge.ErrRefused, err)
	}
	return err
}

// Onto implements forge.Opener.
func (c *Client) Onto(ctx context.Context, branch string) ([]change.Request, error) {
	return wire.All(c.conn, c.pulls(ctx, api.StateOpen, func(pr *api.PullRequest) bool { return pr.Base.Name == branch }))
}
