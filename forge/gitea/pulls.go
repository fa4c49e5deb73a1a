package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

var drafts = wire.DraftPrefixes{"WIP:", "[WIP]"}

func complete(pr *api.PullRequest) bool {
	return pr != nil && pr.Index != 0 && pr.Head != nil && pr.Base != nil
}

func (c *Client) request(pr *api.PullRequest) change.Request {
	c.learnName(pr.Base.Repository)
	request := change.Request{
		Ref: c.repo.Ref(int(pr.Index)), URL: pr.HTMLURL, Title: drafts.Strip(pr.Title), State: change.Open,
		// Ref stops naming the branch once that is deleted.
		SourceBranch: pr.Head.Name, TargetBranch: pr.Base.Name, Head: pr.Head.Sha,
		Author: user(pr.Poster), Fork: pr.Head.RepoID != pr.Base.RepoID,
	}
	request.Draft = pr.Draft || request.Title != strings.TrimSpace(pr.Title)
	if pr.HasMerged {
		request.State, request.MergeCommit, request.Ended = change.Merged, *cmp.Or(pr.MergedCommitID, new("")), cmp.Or(pr.Merged, new(time.Time)).UTC()
	} else if pr.State == api.StateClosed {
		request.State, request.Ended = change.Closed, cmp.Or(pr.Closed, new(time.Time)).UTC()
	}
	return request
}

func (c *Client) pull(ctx context.Context, number int) (*api.PullRequest, error) {
	sdk, owner, repo := c.api(ctx)
	pr, _, err := sdk.GetPullRequest(owner, repo, int64(number))
	if err == nil && !complete(pr) {
		err = wire.ErrIncomplete
	}
	if err != nil {
		return nil, c.conn.ReadError(ctx, err)
	}
	return pr, c.restoreHead(ctx, pr)
}

// restoreHead gives a merged request the head that has merged. Gitea names the one that its branch has now.
func (c *Client) restoreHead(ctx context.Context, pr *api.PullRequest) error {
	if !pr.HasMerged {
		return nil
	} else if head, known := c.merged.Load(pr.Index); known {
		pr.Head.Sha = head.(string)
		return nil
	}
	var refs []struct{ Object struct{ SHA string } }
	if err := c.decode(ctx, fmt.Sprintf("git/refs/pull/%d/head", pr.Index), &refs); err != nil && !wire.Denied(err) {
		return err
	} else if len(refs) > 0 {
		pr.Head.Sha = refs[0].Object.SHA
		c.merged.Store(pr.Index, pr.Head.Sha)
	}
	return nil
}

func (c *Client) get(ctx context.Context, number int) (change.Request, error) {
	pr, err := c.pull(ctx, number)
	if err != nil {
		return change.Request{}, err
	}
	return c.request(pr), nil
}

// pulls lists the requests in a state that keep accepts, newest first.
func (c *Client) pulls(ctx context.Context, state api.StateType, keep func(*api.PullRequest) bool) wire.Pager[change.Request] {
	sdk, owner, repo := c.api(ctx)
	pager := list(ctx, c, func(page api.ListOptions) ([]*api.PullRequest, *api.Response, error) {
		return sdk.ListRepoPullRequests(owner, repo, api.ListPullRequestsOptions{ListOptions: page, State: state})
	})
	return func(page int) (requests []change.Request, more bool, err error) {
		pulls, more, err := pager(page)
		for _, pr := range pulls {
			if complete(pr) && keep(pr) {
				err = cmp.Or(err, c.restoreHead(ctx, pr))
				requests = append(requests, c.request(pr))
			}
		}
		return requests, more, err
	}
}

// Poll implements forge.Poller.
func (c *Client) Poll(ctx context.Context, numbers []int) (map[int]change.Request, error) {
	open := c.pulls(ctx, api.StateOpen, func(*api.PullRequest) bool { return true })
	return wire.Poll(numbers, open, func(number int) (change.Request, error) { return c.get(ctx, number) })
}

// Find implements forge.Opener. Gitea cannot filter by source branch, so it
// reads no further than the first page that has a match.
func (c *Client) Find(ctx context.Context, branches change.Branches) ([]change.Request, error) {
	matches := c.pulls(ctx, api.StateAll, func(pr *api.PullRequest) bool {
		fromSource := pr.Head.RepoID == pr.Base.RepoID
		if branches.SourceProject != "" {
			fromSource = pr.Head.Repository != nil && strings.EqualFold(pr.Head.Repository.FullName, branches.SourceProject)
		}
		return fromSource && pr.Head.Name == branches.Source && pr.Base.Name == cmp.Or(branches.Target, pr.Base.Name) &&
			(pr.HasMerged || pr.State == api.StateOpen)
	})
	return wire.All(c.conn, func(page int) ([]change.Request, bool, error) {
		found, more, err := matches(page)
		more = more && len(found) == 0
		if more && page == 1 && branches.Target != "" {
			more, err = c.everRequested(ctx, branches)
		}
		return found, more, err
	})
}

// everRequested asks for any one request between the branches, which spares a
// new branch the walk through the repository's history.
func (c *Client) everRequested(ctx context.Context, branches change.Branches) (bool, error) {
	sdk, owner, repo := c.api(ctx)
	head := branches.Source
	if c.fromFork(branches) {
		head = branches.SourceProject + ":" + head
	}
	_, _, err := sdk.GetPullRequestByBaseHead(owner, repo, branches.Target, head)
	if errors.Is(err, forge.ErrNotFound) {
		return false, nil
	}
	return true, c.conn.ReadError(ctx, err)
}

func (c *Client) fromFork(branches change.Branches) bool {
	return branches.SourceProject != "" && !strings.EqualFold(branches.SourceProject, c.repo.Project)
}

func (c *Client) newPull(p change.Proposal) api.CreatePullRequestOption {
	pull := api.CreatePullRequestOption{Head: p.Source, Base: p.Target, Title: drafts.Title(p.Title, p.Draft), Body: p.Description}
	if c.fromFork(p.Branches) {
		owner, _, _ := strings.Cut(p.SourceProject, "/")
		pull.Head = owner + ":" + p.Source
	}
	return pull
}

// Preview implements forge.Opener.
func (c *Client) Preview(p change.Proposal) forge.Preview {
	pull := c.newPull(p)
	return forge.Preview{Title: pull.Title, Description: pull.Body, Call: c.conn.Call("repos/"+c.repo.Project+"/pulls", "head="+pull.Head, "base="+pull.Base)}
}

// Create implements forge.Opener.
func (c *Client) Create(ctx context.Context, p change.Proposal) (request change.Request, err error) {
	err = c.write(ctx, func(sdk *api.Client, owner, repo string) error {
		var pr *api.PullRequest
		// Gitea takes a moment to notice a push, and until then finds nothing.
		waitErr := patiently(ctx, func() bool {
			pr, _, err = sdk.CreatePullRequest(owner, repo, c.newPull(p))
			return !errors.Is(err, forge.ErrNotFound)
		})
		switch {
		case wire.Status(err) == http.StatusConflict:
			return wire.As(forge.ErrDuplicate, err)
		case err != nil:
			return cmp.Or(waitErr, err)
		case !complete(pr):
			return wire.ErrIncomplete
		}
		request = c.request(pr)
		return nil
	})
	return request, err
}

// patiently repeats try until it reports success or some six seconds have passed.
func patiently(ctx context.Context, try func() bool) error {
	for pause := 100 * time.Millisecond; !try() && pause < 5*time.Second; pause *= 2 {
		if err := wire.Pause(ctx, pause); err != nil {
			return err
		}
	}
	return nil
}

// Update implements forge.Finisher.
func (c *Client) Update(ctx context.Context, number int, title, description string) error {
	request, err := c.get(ctx, number)
	if err != nil {
		return err
	}
	if title != "" {
		title = drafts.Title(title, request.Draft)
	}
	return c.edit(ctx, number, api.EditPullRequestOption{Title: title, Body: wire.Optional(description)})
}

// MarkReady implements forge.Finisher.
func (c *Client) MarkReady(ctx context.Context, number int) error {
	request, err := c.get(ctx, number)
	if err != nil || !request.Draft {
		return err
	}
	return c.edit(ctx, number, api.EditPullRequestOption{Title: request.Title})
}

func (c *Client) edit(ctx context.Context, number int, edit api.EditPullRequestOption) error {
	return c.write(ctx, func(sdk *api.Client, owner, repo string) error {
		_, _, err := sdk.EditPullRequest(owner, repo, int64(number), edit)
		return err
	})
}
