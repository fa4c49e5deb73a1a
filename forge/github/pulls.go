package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

func (c *Client) request(pr *api.PullRequest) (change.Request, error) {
	if pr.GetNumber() == 0 || pr.GetState() == "" {
		return change.Request{}, wire.ErrIncomplete
	}
	c.learnName(pr.GetBase().GetRepo())
	request := change.Request{
		Ref: c.repo.Ref(pr.GetNumber()), URL: pr.GetHTMLURL(), Title: pr.GetTitle(), State: change.Open, Draft: pr.GetDraft(),
		SourceBranch: pr.GetHead().GetRef(), TargetBranch: pr.GetBase().GetRef(), Head: pr.GetHead().GetSHA(),
		Author: user(pr.User), Fork: pr.GetHead().GetRepo().GetID() != pr.GetBase().GetRepo().GetID(),
	}
	// Lists lack "merged", and an open request's merge commit is only a trial.
	if pr.MergedAt != nil {
		request.State, request.MergeCommit, request.Ended = change.Merged, pr.GetMergeCommitSHA(), pr.MergedAt.UTC()
	} else if pr.GetState() == "closed" {
		request.State, request.Ended = change.Closed, pr.GetClosedAt().UTC()
	}
	return request, nil
}

// sourced is a request with the repository that holds its source branch.
type sourced struct {
	change.Request
	source string
}

func (c *Client) sourced(pr *api.PullRequest) (sourced, error) {
	request, err := c.request(pr)
	return sourced{request, pr.GetHead().GetRepo().GetFullName()}, err
}

// Find implements forge.Opener.
func (c *Client) Find(ctx context.Context, branches change.Branches) ([]change.Request, error) {
	source, err := c.source(ctx, branches)
	if err != nil {
		return nil, err
	}
	// GitHub ignores a head that lacks its owner.
	query := url.Values{"state": {"all"}, "head": {qualified(source, branches.Source)}}
	if branches.Target != "" {
		query.Set("base", branches.Target)
	}
	listed, err := wire.All(c.conn, pages(ctx, c, c.path("/pulls?%s", query.Encode()), each(c.sourced)))
	var found []change.Request
	for _, pr := range listed {
		if pr.State != change.Closed && pr.SourceBranch == branches.Source && strings.EqualFold(pr.source, source) {
			found = append(found, pr.Request)
		}
	}
	return found, err
}

// Holding implements forge.Opener.
func (c *Client) Holding(ctx context.Context, commits []string) ([]change.Overlap, error) {
	repo, err := c.Describe(ctx)
	if err != nil {
		return nil, err
	}
	// GitHub also lists the requests that a commit has in other forks.
	own := func(pulls *[]api.PullRequest) ([]change.Request, error) {
		return each(c.request)(new(slices.DeleteFunc(*pulls, func(pr api.PullRequest) bool { return pr.GetBase().GetRepo().GetFullName() != repo.Project })))
	}
	return wire.Holding(commits, func(commit string) ([]change.Request, error) {
		return wire.All(c.conn, pages(ctx, c, c.path("/commits/%s/pulls", url.PathEscape(commit)), own))
	})
}

// source returns the present name of the repository that holds the source branch.
func (c *Client) source(ctx context.Context, branches change.Branches) (string, error) {
	c.mu.Lock()
	name := cmp.Or(branches.SourceProject, c.project)
	c.mu.Unlock()
	if name != "" {
		return name, nil
	}
	repo, err := c.Describe(ctx)
	return repo.Project, err
}

func qualified(project, branch string) string {
	owner, _, _ := strings.Cut(project, "/")
	return owner + ":" + branch
}

func (c *Client) newPull(p change.Proposal) *api.NewPullRequest {
	pull := &api.NewPullRequest{Title: &p.Title, Body: &p.Description, Head: &p.Source, Base: &p.Target, Draft: &p.Draft}
	if p.SourceProject != "" && !strings.EqualFold(p.SourceProject, c.repo.Project) {
		// One owner can hold both a repository and its fork.
		pull.Head, pull.HeadRepo = new(qualified(p.SourceProject, p.Source)), &p.SourceProject
	}
	return pull
}

// Preview implements forge.Opener.
func (c *Client) Preview(p change.Proposal) forge.Preview {
	pull := c.newPull(p)
	fields := []string{"head=" + *pull.Head, "base=" + p.Target}
	if pull.HeadRepo != nil {
		fields = append(fields, "head_repo="+*pull.HeadRepo)
	}
	if p.Draft {
		fields = append(fields, "draft=true")
	}
	return forge.Preview{Title: p.Title, Description: p.Description, Call: c.conn.Call(c.path("/pulls"), fields...)}
}

// Create implements forge.Opener.
func (c *Client) Create(ctx context.Context, p change.Proposal) (change.Request, error) {
	owner, repo := c.name()
	pr, _, err := c.api.PullRequests.Create(ctx, owner, repo, c.newPull(p))
	invalid := wire.Status(err) == http.StatusUnprocessableEntity
	switch {
	case invalid && wire.Says(err, "already exists"):
		return change.Request{}, wire.As(forge.ErrDuplicate, err)
	case invalid && p.Draft && wire.Says(err, "not supported"):
		p.Draft = false
		return c.Create(ctx, p)
	case err != nil:
		return change.Request{}, c.conn.WriteError(ctx, err)
	}
	request, err := c.request(pr)
	return request, c.conn.WriteError(ctx, err)
}

// Update implements forge.Finisher.
func (c *Client) Update(ctx context.Context, number int, title, description string) error {
	owner, repo := c.name()
	_, _, err := c.api.PullRequests.Edit(ctx, owner, repo, number, &api.PullRequest{Title: wire.Optional(title), Body: wire.Optional(description)})
	return c.conn.WriteError(ctx, err)
}

// MarkReady implements forge.Finisher. Only GraphQL can end a draft.
func (c *Client) MarkReady(ctx context.Context, number int) error {
	pull, err := c.graph(ctx, number)
	if err != nil || !pull.IsDraft {
		return err
	}
	return c.mutate(ctx, markReadyMutation, map[string]any{"id": pull.ID})
}
