package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// Snapshot implements forge.Reviews.
func (c *Client) Snapshot(ctx context.Context, number int) (change.Snapshot, error) {
	pr, err := c.settled(ctx, number)
	if err != nil {
		return change.Snapshot{}, err
	}
	snapshot := change.Snapshot{Request: c.request(pr), Description: pr.Body, Mergeability: change.Mergeable}
	switch {
	case snapshot.State != change.Open:
		snapshot.Mergeability, snapshot.Blocker = change.Blocked, string(snapshot.State)
	case snapshot.Draft:
		snapshot.Mergeability, snapshot.Blocker = change.Blocked, "draft"
	case !pr.Mergeable && c.hasTarget(ctx, pr):
		snapshot.Mergeability, snapshot.Blocker = change.Undecided, "still being tested"
	case !pr.Mergeable:
		snapshot.Mergeability, snapshot.Blocker = change.Conflicting, "not mergeable"
	case c.isStrict(pr.Base.Name) && !c.hasTarget(ctx, pr):
		snapshot.Mergeability, snapshot.Blocker = change.Behind, "behind"
	}
	for _, label := range pr.Labels {
		snapshot.Labels = append(snapshot.Labels, label.Name)
	}
	for _, add := range []func(context.Context, *change.Snapshot) error{c.addChecks, c.addReviews, c.addComments} {
		if err := add(ctx, &snapshot); err != nil {
			return change.Snapshot{}, err
		}
	}
	wire.SortComments(snapshot.Comments)
	return snapshot, nil
}

func (c *Client) reviews(ctx context.Context, number int64) ([]*api.PullReview, error) {
	sdk, owner, repo := c.api(ctx)
	return wire.All(c.conn, list(ctx, c, func(page api.ListOptions) ([]*api.PullReview, *api.Response, error) {
		return sdk.ListPullReviews(owner, repo, number, api.ListPullReviewsOptions{ListOptions: page})
	}))
}

func (c *Client) addReviews(ctx context.Context, snapshot *change.Snapshot) error {
	sdk, owner, repo := c.api(ctx)
	number := int64(snapshot.Ref.Number)
	reviews, err := c.reviews(ctx, number)
	if err != nil {
		return err
	}
	timeline := c.timeline(ctx, number)
	if err := c.restoreReplaced(reviews, timeline); err != nil {
		return err
	}
	for _, r := range reviews {
		if r.State == api.ReviewStatePending {
			continue
		}
		if r.Official && r.Reviewer != nil {
			c.official.Store(r.Reviewer.ID, true)
		}
		addReview(snapshot, r)
		if r.CodeCommentsCount > 0 {
			comments, _, err := sdk.ListPullReviewComments(owner, repo, number, r.ID)
			if err != nil {
				return c.conn.ReadError(ctx, err)
			}
			snapshot.Comments = append(snapshot.Comments, lineComments(comments)...)
		}
	}
	if snapshot.State != change.Open {
		return nil
	}
	if err := c.addAwaited(ctx, snapshot, reviews, timeline); err != nil {
		return err
	}
	return c.addProtection(ctx, snapshot, reviews)
}

func addReview(snapshot *change.Snapshot, r *api.PullReview) {
	verdicts := map[api.ReviewStateType]change.Verdict{api.ReviewStateApproved: change.Approved, api.ReviewStateRequestChanges: change.ChangesRequested}
	if verdict, ok := verdicts[r.State]; ok {
		if r.Dismissed {
			verdict = change.Dismissed
		}
		snapshot.Reviews = append(snapshot.Reviews, change.Review{ID: id(r.ID), Author: user(r.Reviewer), Verdict: verdict, Commit: r.CommitID, Time: r.Submitted})
	}
	if r.Body != "" {
		snapshot.Comments = append(snapshot.Comments, change.Comment{
			ID: "review-" + id(r.ID), Review: id(r.ID), Author: user(r.Reviewer), Body: r.Body, URL: r.HTMLURL, Time: r.Submitted,
		})
	}
}

// lineComments converts one review's comments. A thread is all that is said
// about one line, and only its first comment shows that it was resolved.
func lineComments(comments []*api.PullReviewComment) (found []change.Comment) {
	slices.SortFunc(comments, func(a, b *api.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	resolvers := map[string]*api.User{}
	for _, comment := range comments {
		line := cmp.Or(int(comment.LineNum), -int(comment.OldLineNum))
		thread := fmt.Sprintf("%s:%d", comment.Path, line)
		resolvers[thread] = cmp.Or(resolvers[thread], comment.Resolver)
		found = append(found, change.Comment{
			ID: "line-" + id(comment.ID), Thread: thread, Review: id(comment.ReviewID), Author: user(comment.Reviewer), Body: comment.Body,
			Path: comment.Path, Line: line, URL: comment.HTMLURL, Time: comment.Created,
			Resolved: resolvers[thread] != nil, ResolvedBy: user(resolvers[thread]),
		})
	}
	return found
}

func (c *Client) addComments(ctx context.Context, snapshot *change.Snapshot) error {
	sdk, owner, repo := c.api(ctx)
	comments, err := wire.All(c.conn, list(ctx, c, func(page api.ListOptions) ([]*api.Comment, *api.Response, error) {
		return sdk.ListIssueComments(owner, repo, int64(snapshot.Ref.Number), api.ListIssueCommentOptions{ListOptions: page})
	}))
	for _, comment := range comments {
		snapshot.Comments = append(snapshot.Comments, change.Comment{
			ID: "comment-" + id(comment.ID), Author: user(comment.Poster), Body: comment.Body, URL: comment.HTMLURL, Time: comment.Created,
		})
	}
	return err
}

func id(n int64) string { return strconv.FormatInt(n, 10) }

// Answer implements forge.Reviews. Gitea has no call to reply, but shows a
// review's comment on the same line in the same thread.
func (c *Client) Answer(ctx context.Context, number int, comment change.Comment, body string) error {
	if comment.Thread != "" {
		reviews, err := c.reviews(ctx, int64(number))
		if err != nil {
			return err
		}
		// A review would send with it one that the user is still writing on this account.
		if slices.ContainsFunc(reviews, func(r *api.PullReview) bool { return r.State == api.ReviewStatePending }) {
			comment.Thread, body = "", comment.URL+"\n\n"+body
		}
	}
	return c.write(ctx, func(sdk *api.Client, owner, repo string) error {
		if comment.Thread == "" {
			posted, _, err := sdk.CreateIssueComment(owner, repo, int64(number), api.CreateIssueCommentOption{Body: body})
			if err == nil && posted.ID == 0 {
				err = wire.ErrIncomplete
			}
			return err
		}
		posted, _, err := sdk.CreatePullReview(owner, repo, int64(number), api.CreatePullReviewOptions{
			State: api.ReviewStateComment,
			Comments: []api.CreatePullReviewComment{
				{Path: comment.Path, Body: body, NewLineNum: int64(max(comment.Line, 0)), OldLineNum: int64(max(-comment.Line, 0))},
			},
		})
		if err == nil && posted.ID == 0 {
			err = wire.ErrIncomplete
		}
		return err
	})
}
