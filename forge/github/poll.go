package github

import (
	"context"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// Poll implements forge.Poller.
func (c *Client) Poll(ctx context.Context, numbers []int) (map[int]change.Request, error) {
	return c.poll(ctx, numbers, pages(ctx, c, c.path("/pulls?state=open"), each(c.request)))
}

// skimmed is all that Skim keeps of an open request, and skimmedReply all that it decodes.
type skimmed struct {
	Number int
	Draft  bool
}

type skimmedReply struct {
	skimmed
	Base struct{ Repo *api.Repository }
}

func (c *Client) skim(pr *skimmedReply) (skimmed, error) {
	if pr.Number == 0 {
		return skimmed{}, wire.ErrIncomplete
	}
	c.learnName(pr.Base.Repo)
	return pr.skimmed, nil
}

// Skim implements forge.Skimmer.
func (c *Client) Skim(ctx context.Context, numbers []int) (map[int]change.Request, error) {
	open := pages(ctx, c, c.path("/pulls?state=open"), each(c.skim))
	return c.poll(ctx, numbers, func(page int) ([]change.Request, bool, error) {
		listed, more, err := open(page)
		requests := make([]change.Request, len(listed))
		for i, pr := range listed {
			requests[i] = change.Request{Ref: c.repo.Ref(pr.Number), State: change.Open, Draft: pr.Draft}
		}
		return requests, more, err
	})
}

func (c *Client) poll(ctx context.Context, numbers []int, open wire.Pager[change.Request]) (map[int]change.Request, error) {
	return wire.Poll(numbers, open, func(number int) (change.Request, error) {
		request, _, err := get(ctx, c, c.path("/pulls/%d", number), c.request)
		return request, err
	})
}
