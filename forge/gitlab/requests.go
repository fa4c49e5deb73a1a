package gitlab

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

var drafts = wire.DraftPrefixes{"Draft:", "[Draft]", "(Draft)"}

var quickAction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^([\s>]*)/(\pL)`) })

// inert keeps GitLab from running a line such as "/merge" as the token's
// owner. GitLab deletes carriage returns before it looks for such lines.
func inert(text string) string {
	return quickAction().ReplaceAllString(strings.ReplaceAll(text, "\r", ""), `$1\/$2`)
}

func (c *Client) request(mr *api.BasicMergeRequest) change.Request {
	request := change.Request{
		Ref: c.repo.Ref(int(mr.IID)), URL: mr.WebURL, Title: drafts.Strip(mr.Title), State: change.Open, Draft: mr.Draft,
		SourceBranch: mr.SourceBranch, TargetBranch: mr.TargetBranch, Head: mr.SHA,
		Author: user(mr.Author), Fork: mr.SourceProjectID != mr.TargetProjectID,
	}
	// The state "locked" is a merge in progress, which can still fail.
	switch mr.State {
	case "merged":
		request.State, request.MergeCommit = change.Merged, cmp.Or(mr.MergeCommitSHA, mr.SquashCommitSHA, mr.SHA)
		request.Ended = when(mr.MergedAt).UTC()
	case "closed":
		request.State, request.Ended = change.Closed, when(mr.ClosedAt).UTC()
	}
	return request
}

func (c *Client) list(ctx context.Context, filter api.ListProjectMergeRequestsOptions) ([]*api.BasicMergeRequest, error) {
	filter.ListOptions = fullPages
	listed, err := all(ctx, c, func(page ...api.RequestOptionFunc) ([]*api.BasicMergeRequest, *api.Response, error) {
		return c.api.MergeRequests.ListProjectMergeRequests(c.pid(), &filter, page...)
	})
	if len(listed) > 0 && listed[0].ProjectID != 0 {
		c.ids.Store(c.repo.Project, listed[0].ProjectID)
	}
	return listed, err
}

// get reads one request. Unlike a list, it is not cached and rechecks the merge.
func (c *Client) get(ctx context.Context, number int) (*api.MergeRequest, error) {
	mr, _, err := c.api.MergeRequests.GetMergeRequest(c.pid(), int64(number), nil, api.WithContext(ctx))
	if err = completed(mr, err); err == nil {
		c.ids.Store(c.repo.Project, mr.ProjectID)
	}
	return mr, c.conn.ReadError(ctx, err)
}

func completed(mr *api.MergeRequest, err error) error {
	if err == nil && (mr == nil || mr.IID == 0) {
		return wire.ErrIncomplete
	}
	return err
}

// Poll implements forge.Poller.
func (c *Client) Poll(ctx context.Context, numbers []int) (map[int]change.Request, error) {
	found := map[int]change.Request{}
	for batch := range slices.Chunk(numbers, pageSize) {
		iids := make([]int64, len(batch))
		for i, number := range batch {
			iids[i] = int64(number)
		}
		listed, err := c.list(ctx, api.ListProjectMergeRequestsOptions{IIDs: &iids})
		if err != nil {
			return nil, err
		}
		for _, mr := range listed {
			found[int(mr.IID)] = c.request(mr)
		}
	}
	return found, nil
}

// Find implements forge.Opener.
func (c *Client) Find(ctx context.Context, branches change.Branches) ([]change.Request, error) {
	listed, err := c.list(ctx, api.ListProjectMergeRequestsOptions{SourceBranch: &branches.Source, TargetBranch: wire.Optional(branches.Target)})
	if err != nil || len(listed) == 0 {
		return nil, err
	}
	source, err := c.id(ctx, cmp.Or(branches.SourceProject, c.repo.Project))
	var found []change.Request
	for _, mr := range listed {
		if mr.SourceProjectID == source && mr.State != "closed" {
			found = append(found, c.request(mr))
		}
	}
	return found, err
}

// Holding implements forge.Opener.
func (c *Client) Holding(ctx context.Context, commits []string) ([]change.Overlap, error) {
	project, err := c.id(ctx, c.repo.Project)
	if err != nil {
		return nil, err
	}
	return wire.Holding(commits, func(commit string) (requests []change.Request, _ error) {
		listed, err := all(ctx, c, func(page ...api.RequestOptionFunc) ([]*api.BasicMergeRequest, *api.Response, error) {
			return c.api.Commits.ListMergeRequestsByCommit(project, commit, page...)
		})
		for _, mr := range listed {
			requests = append(requests, c.request(mr))
		}
		return requests, err
	})
}

// Preview implements forge.Opener.
func (c *Client) Preview(p change.Proposal) forge.Preview {
	source := cmp.Or(p.SourceProject, c.repo.Project)
	return forge.Preview{
		Title: drafts.Title(p.Title, p.Draft), Description: inert(p.Description),
		Call: c.conn.Call("projects/<id of "+source+">/merge_requests", "source_branch="+p.Source,
			"target_project_id=<id of "+c.repo.Project+">", "target_branch="+p.Target, "remove_source_branch=true"),
	}
}

// Create implements forge.Opener. The call goes to the project of the source branch.
func (c *Client) Create(ctx context.Context, p change.Proposal) (change.Request, error) {
	target, err := c.id(ctx, c.repo.Project)
	if err != nil {
		return change.Request{}, err
	}
	source, err := c.id(ctx, cmp.Or(p.SourceProject, c.repo.Project))
	if err != nil {
		return change.Request{}, err
	}
	text := c.Preview(p)
	mr, _, err := c.api.MergeRequests.CreateMergeRequest(source, &api.CreateMergeRequestOptions{
		Title: &text.Title, Description: &text.Description, SourceBranch: &p.Source,
		TargetProjectID: &target, TargetBranch: &p.Target, RemoveSourceBranch: new(true),
	}, api.WithContext(ctx))
	if wire.Status(err) == http.StatusConflict {
		err = wire.As(forge.ErrDuplicate, err)
	}
	if err := completed(mr, err); err != nil {
		return change.Request{}, c.conn.WriteError(ctx, err)
	}
	return c.request(&mr.BasicMergeRequest), nil
}

// Update implements forge.Finisher.
func (c *Client) Update(ctx context.Context, number int, title, description string) error {
	mr, err := c.get(ctx, number)
	if err != nil {
		return err
	}
	if title != "" {
		title = drafts.Title(title, mr.Draft)
	}
	return c.edit(ctx, mr, title, description)
}

// MarkReady implements forge.Finisher.
func (c *Client) MarkReady(ctx context.Context, number int) error {
	mr, err := c.get(ctx, number)
	if err != nil || !mr.Draft {
		return err
	}
	if err := c.edit(ctx, mr, drafts.Strip(mr.Title), ""); err != nil {
		return err
	}
	_, _ = c.startPipeline(ctx, mr) // If this fails, Merge makes up for it.
	return nil
}

func (c *Client) edit(ctx context.Context, mr *api.MergeRequest, title, description string) error {
	edit := &api.UpdateMergeRequestOptions{Title: wire.Optional(title), Description: wire.Optional(inert(description))}
	_, _, err := c.api.MergeRequests.UpdateMergeRequest(mr.ProjectID, mr.IID, edit, api.WithContext(ctx))
	return c.conn.WriteError(ctx, err)
}
