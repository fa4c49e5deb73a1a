package github

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
)

// Snapshot implements forge.Reviews.
func (c *Client) Snapshot(ctx context.Context, number int) (change.Snapshot, error) {
	snapshot, err := c.Glance(ctx, number)
	if err == nil {
		err = c.addGraph(ctx, &snapshot)
	}
	if err != nil {
		return change.Snapshot{}, err
	}
	return snapshot, nil
}

// Glance implements forge.Glancer. It leaves out GraphQL.
func (c *Client) Glance(ctx context.Context, number int) (change.Snapshot, error) {
	snapshot, _, err := get(ctx, c, c.path("/pulls/%d", number), c.snapshot)
	if err != nil {
		return change.Snapshot{}, err
	}
	snapshot.Labels, snapshot.Awaited = slices.Clone(snapshot.Labels), slices.Clone(snapshot.Awaited)
	for _, add := range []func(context.Context, *change.Snapshot) error{c.addReviews, c.addAskers, c.addRequiredChecks, c.addChecks} {
		if err := add(ctx, &snapshot); err != nil {
			return change.Snapshot{}, err
		}
	}
	return snapshot, nil
}

func (c *Client) snapshot(pr *api.PullRequest) (change.Snapshot, error) {
	request, err := c.request(pr)
	snapshot := change.Snapshot{Request: request, Description: pr.GetBody(), Mergeability: mergeability(pr), Blocker: pr.GetMergeableState()}
	for _, label := range pr.Labels {
		snapshot.Labels = append(snapshot.Labels, label.GetName())
	}
	for _, reviewer := range pr.RequestedReviewers {
		snapshot.Awaited = append(snapshot.Awaited, change.ReviewRequest{Reviewer: user(reviewer)})
	}
	for _, team := range pr.RequestedTeams {
		snapshot.Awaited = append(snapshot.Awaited, change.ReviewRequest{Team: team.GetSlug()})
	}
	return snapshot, err
}

// addAskers says who asked for each awaited review, and when.
func (c *Client) addAskers(ctx context.Context, snapshot *change.Snapshot) error {
	if len(snapshot.Awaited) == 0 {
		return nil
	}
	path := c.path("/issues/%d/events", snapshot.Ref.Number)
	asked, _, err := optionalList(ctx, c, path, path, each(func(e *api.IssueEvent) (request change.ReviewRequest, _ error) {
		if e.GetEvent() == "review_requested" {
			request = change.ReviewRequest{Reviewer: user(e.RequestedReviewer), Team: e.GetRequestedTeam().GetSlug(), By: user(e.ReviewRequester), Time: e.GetCreatedAt().Time}
		}
		return request, nil
	}))
	for _, request := range asked {
		for i, awaited := range snapshot.Awaited {
			if awaited.Reviewer.ID == request.Reviewer.ID && awaited.Team == request.Team {
				snapshot.Awaited[i].By, snapshot.Awaited[i].Time = request.By, request.Time
			}
		}
	}
	return err
}

// addGraph adds what only GraphQL knows, and settles the mergeability.
func (c *Client) addGraph(ctx context.Context, snapshot *change.Snapshot) error {
	pull, err := c.graphFor(ctx, *snapshot)
	if err != nil {
		return err
	}
	for _, r := range pull.Reviews.Nodes {
		c.reviewers.Store(r.Author.Login, r.AuthorCanPushToRepository)
	}
	threads := pull.threads()
	for i, comment := range snapshot.Comments {
		thread := threads[comment.Thread]
		snapshot.Comments[i].Resolved = thread.IsResolved
		snapshot.Comments[i].ResolvedBy = change.User{ID: thread.ResolvedBy.DatabaseID, Login: thread.ResolvedBy.Login}
	}
	for i, awaited := range snapshot.Awaited {
		snapshot.Awaited[i].CodeOwner = awaited.Team == "" && pull.asksCodeOwner(awaited.Reviewer)
	}
	snapshot.Queued, snapshot.NeedsApproval = pull.IsInMergeQueue, pull.ReviewDecision == "REVIEW_REQUIRED"
	snapshot.MustResolve = snapshot.MustResolve || pull.BaseRef.RefUpdateRule.RequiresConversationResolution
	settle(snapshot, pull)
	return nil
}

// graphRead is a GraphQL read, with a digest of what REST said at the time.
type graphRead struct {
	rest [sha256.Size]byte
	pull graphPull
}

// graphFor spares GraphQL, which has no ETags, while REST shows no change.
// Threads and queues change without a trace there, so they are always read.
func (c *Client) graphFor(ctx context.Context, snapshot change.Snapshot) (graphPull, error) {
	number, rest := snapshot.Ref.Number, sha256.Sum256(fmt.Append(nil, snapshot))
	if last, ok := c.graphs.Load(number); ok && last.(graphRead).rest == rest {
		return last.(graphRead).pull, nil
	}
	pull, err := c.graph(ctx, number)
	if err == nil && !pull.IsMergeQueueEnabled && len(pull.ReviewThreads.Nodes) == 0 && pull.HeadRefOid == snapshot.Head {
		c.graphs.Store(number, graphRead{rest, pull})
	}
	return pull, err
}
