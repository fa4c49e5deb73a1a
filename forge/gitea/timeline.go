package gitea

import (
	"context"
	"fmt"
	"slices"
	"sync"

	api "code.gitea.io/sdk/gitea"

	"docket/forge/internal/wire"
)

// event is an entry of a request's timeline.
type event struct {
	Type           string
	User, Assignee *api.User
	Team           *api.Team `json:"assignee_team"`
	ReviewID       int64     `json:"review_id"`
	OldTitle       string    `json:"old_title"`
}

// timeline reads a request's events when they are first needed.
type timeline func() ([]event, error)

func (c *Client) timeline(ctx context.Context, number int64) timeline {
	return sync.OnceValues(func() ([]event, error) { return listRaw[event](ctx, c, fmt.Sprintf("issues/%d/timeline?", number)) })
}

// restoreReplaced clears the mark "dismissed" from the requests for changes that
// nobody dismissed: Gitea also sets it when their author gives another verdict.
func (c *Client) restoreReplaced(reviews []*api.PullReview, timeline timeline) error {
	for _, r := range reviews {
		if r.State != api.ReviewStateRequestChanges || !r.Dismissed || !replaced(r, reviews) {
			continue
		}
		dismissed, known := c.dismissed.Load(r.ID)
		if !known {
			events, err := timeline()
			if err != nil && !wire.Denied(err) {
				return err
			}
			dismissed = slices.ContainsFunc(events, func(e event) bool { return e.Type == "dismiss_review" && e.ReviewID == r.ID })
			c.dismissed.Store(r.ID, dismissed)
		}
		r.Dismissed = dismissed.(bool)
	}
	return nil
}

func replaced(earlier *api.PullReview, reviews []*api.PullReview) bool {
	return slices.ContainsFunc(reviews, func(r *api.PullReview) bool {
		return r.ID > earlier.ID && user(r.Reviewer) == user(earlier.Reviewer) && (r.State == api.ReviewStateApproved || r.State == api.ReviewStateRequestChanges)
	})
}
