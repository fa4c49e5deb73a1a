package gitea

import (
	"context"
	"slices"
	"strings"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// addAwaited adds the requests for a review, which Gitea lists among the reviews.
func (c *Client) addAwaited(ctx context.Context, snapshot *change.Snapshot, reviews []*api.PullReview, timeline timeline) error {
	for _, r := range reviews {
		if r.State != api.ReviewStateRequestReview || superseded(r, reviews) {
			continue
		}
		asked, known := c.asked.Load(r.ID)
		if !known {
			events, err := timeline()
			if err == nil {
				asked, err = c.reviewRequest(ctx, snapshot, r, events)
			}
			if wire.Denied(err) {
				asked = plainRequest(r)
			} else if err != nil {
				return c.conn.ReadError(ctx, err)
			}
			c.asked.Store(r.ID, asked)
		}
		snapshot.Awaited = append(snapshot.Awaited, asked.(change.ReviewRequest))
	}
	return nil
}

func superseded(request *api.PullReview, reviews []*api.PullReview) bool {
	return request.Reviewer != nil && slices.ContainsFunc(reviews, func(r *api.PullReview) bool {
		return r.ID > request.ID && r.State != api.ReviewStatePending && user(r.Reviewer) == user(request.Reviewer)
	})
}

func (e event) asks(request change.ReviewRequest) bool {
	if e.Team != nil {
		return e.Type == "review_request" && e.Team.Name == request.Team
	}
	return e.Type == "review_request" && user(e.Assignee) == request.Reviewer
}

func plainRequest(r *api.PullReview) change.ReviewRequest {
	if r.ReviewerTeam != nil {
		return change.ReviewRequest{Team: r.ReviewerTeam.Name, Time: r.Submitted}
	}
	return change.ReviewRequest{Reviewer: user(r.Reviewer), Time: r.Submitted}
}

// reviewRequest finds out who asked. Gitea asks a code owner in the author's
// name, but never for a draft, and never one who has been asked or has reviewed.
func (c *Client) reviewRequest(ctx context.Context, snapshot *change.Snapshot, r *api.PullReview, events []event) (request change.ReviewRequest, err error) {
	request = plainRequest(r)
	last := -1
	for i, e := range events {
		if e.asks(request) {
			last, request.By = i, user(e.User)
		}
	}
	if last < 0 || request.Team != "" || request.By != snapshot.Author || wasDraft(snapshot, events[last:]) {
		return request, nil
	}
	again := slices.ContainsFunc(events[:last], func(e event) bool {
		return e.asks(request) || e.Type == "review" && user(e.User) == request.Reviewer
	})
	if !again {
		request.CodeOwner, err = c.ownsChange(ctx, snapshot.Ref.Number, request.Reviewer)
	}
	return request, err
}

// wasDraft reports whether the request was a draft before the events.
func wasDraft(snapshot *change.Snapshot, since []event) bool {
	if i := slices.IndexFunc(since, func(e event) bool { return e.Type == "change_title" }); i >= 0 {
		return drafts.Strip(since[i].OldTitle) != strings.TrimSpace(since[i].OldTitle)
	}
	return snapshot.Draft
}
