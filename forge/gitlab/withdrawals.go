package gitlab

import (
	"context"
	"errors"
	"fmt"
	"slices"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

const requestersQuery = `query Requesters($id: MergeRequestID!) {
  mergeRequest(id: $id) { changeRequesters { pageInfo { hasNextPage } nodes { username } } }
}`

type requesters struct {
	PageInfo struct{ HasNextPage bool }
	Nodes    []requester
}

type requester struct{ Username string }

// dismissWithdrawn asks who still wants changes, because a withdrawal leaves no
// note. Only the paid tiers know; elsewhere every request for changes stands.
func (c *Client) dismissWithdrawn(ctx context.Context, mr *api.MergeRequest, reviews []change.Review) error {
	standing := change.Standing(reviews)
	if !slices.ContainsFunc(standing, func(r change.Review) bool { return r.Verdict == change.ChangesRequested }) {
		return nil
	}
	present, err := c.changeRequesters(ctx, mr)
	if wire.Denied(err) || errors.Is(err, forge.ErrRefused) {
		return nil
	} else if present == nil || present.PageInfo.HasNextPage {
		return err
	}
	dismiss(reviews, change.ChangesRequested, func(r change.Review) bool {
		return slices.Contains(standing, r) && !slices.Contains(present.Nodes, requester{r.Author.Login})
	})
	return nil
}

// changeRequesters is nil where GitLab does not know.
func (c *Client) changeRequesters(ctx context.Context, mr *api.MergeRequest) (*requesters, error) {
	var reply struct {
		Errors []any
		Data   struct {
			MergeRequest struct{ ChangeRequesters *requesters }
		}
	}
	err := c.graphQL(wire.Reading(ctx), requestersQuery, map[string]string{"id": fmt.Sprint("gid://gitlab/MergeRequest/", mr.ID)}, &reply)
	if err != nil || len(reply.Errors) > 0 {
		return nil, c.conn.ReadError(ctx, err)
	}
	return reply.Data.MergeRequest.ChangeRequesters, nil
}
