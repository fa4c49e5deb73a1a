package gitea

import (
	"context"
	"fmt"
	"slices"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// Holding implements forge.Opener. Gitea cannot look up open requests by commit.
// So this reads the commits of those whose head is among the given ones, and of
// the most recently updated, whose head may have moved on.
func (c *Client) Holding(ctx context.Context, commits []string) ([]change.Overlap, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	sdk, owner, repo := c.api(ctx)
	open, err := wire.All(c.conn, list(ctx, c, func(page api.ListOptions) ([]*api.PullRequest, *api.Response, error) {
		return sdk.ListRepoPullRequests(owner, repo, api.ListPullRequestsOptions{ListOptions: page, State: api.StateOpen, Sort: "recentupdate"})
	}))
	if err != nil {
		return nil, err
	}
	holders := map[string][]change.Request{}
	for i, pr := range open {
		if !complete(pr) || i >= pageSize && !slices.Contains(commits, pr.Head.Sha) {
			continue
		}
		held, err := c.commitsOf(ctx, pr)
		if err != nil {
			return nil, err
		}
		for _, commit := range held {
			holders[commit] = append(holders[commit], c.request(pr))
		}
	}
	return wire.Holding(commits, func(commit string) ([]change.Request, error) { return holders[commit], nil })
}

type heldCommits struct {
	base, head string
	ids        []string
}

func (c *Client) commitsOf(ctx context.Context, pr *api.PullRequest) ([]string, error) {
	last, _ := c.commits.Load(pr.Index)
	if held, ok := last.(heldCommits); ok && held.base == pr.MergeBase && held.head == pr.Head.Sha {
		return held.ids, nil
	}
	// The SDK cannot turn off the files and signatures, which take Gitea long.
	commits, err := listRaw[struct{ SHA string }](ctx, c, fmt.Sprintf("pulls/%d/commits?files=false&verification=false&", pr.Index))
	if err != nil {
		return nil, err
	}
	held := heldCommits{base: pr.MergeBase, head: pr.Head.Sha}
	for _, commit := range commits {
		held.ids = append(held.ids, commit.SHA)
	}
	// Just after a push Gitea lists the commits as they were.
	if !slices.Contains(held.ids, held.head) {
		return append(held.ids, held.head), nil
	}
	c.commits.Store(pr.Index, held)
	return held.ids, nil
}
