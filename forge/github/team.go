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

const resolveMutation = `mutation Resolve($id: ID!) {
  resolveReviewThread(input: {threadId: $id}) { clientMutationId }
}`

// Resolve implements forge.Reviews. Only GraphQL knows threads, and by ids of its own.
func (c *Client) Resolve(ctx context.Context, number int, comment change.Comment) error {
	pull, err := c.graph(ctx, number)
	if err != nil {
		return err
	}
	thread, found := pull.threads()[comment.Thread]
	if !found {
		return c.conn.Fail(forge.ErrRefused, "the comment is in no thread")
	}
	return c.mutate(ctx, resolveMutation, map[string]any{"id": thread.ID})
}

// AskReview implements forge.Reviews.
func (c *Client) AskReview(ctx context.Context, number int, reviewers []string) error {
	owner, repo := c.name()
	logins, teams := wire.SplitTeams(reviewers)
	for i, login := range logins {
		if strings.EqualFold(login, "Copilot") { // By that name the call succeeds and asks nobody.
			logins[i] = "copilot-pull-request-reviewer[bot]"
		}
	}
	_, _, err := c.api.PullRequests.RequestReviewers(ctx, owner, repo, number, api.ReviewersRequest{Reviewers: logins, TeamReviewers: teams})
	return c.conn.WriteError(ctx, err)
}

// Vet implements forge.Opener. GitHub takes any label, and only a token that can push may ask about reviewers.
func (c *Client) Vet(ctx context.Context, reviewers, _ []string) error {
	logins, _ := wire.SplitTeams(reviewers)
	for _, login := range logins {
		if isBot(login) {
			continue
		} else if _, err := c.canWrite(ctx, login); errors.Is(err, forge.ErrNotFound) && wire.Says(err, "not a user") {
			return c.conn.NoSuchReviewer(login)
		} else if err != nil && !wire.Denied(err) {
			return err
		}
	}
	return nil
}

// AddLabels implements forge.Finisher.
func (c *Client) AddLabels(ctx context.Context, number int, labels []string) error {
	owner, repo := c.name()
	_, _, err := c.api.Issues.AddLabelsToIssue(ctx, owner, repo, number, labels)
	return c.conn.WriteError(ctx, err)
}

// Retarget implements forge.Finisher.
func (c *Client) Retarget(ctx context.Context, number int, target string) error {
	owner, repo := c.name()
	_, _, err := c.api.PullRequests.Edit(ctx, owner, repo, number, &api.PullRequest{Base: &api.PullRequestBranch{Ref: &target}})
	return c.conn.WriteError(ctx, err)
}

// Onto implements forge.Opener.
func (c *Client) Onto(ctx context.Context, branch string) ([]change.Request, error) {
	return wire.All(c.conn, pages(ctx, c, c.path("/pulls?state=open&base=%s", url.QueryEscape(branch)), each(c.request)))
}
