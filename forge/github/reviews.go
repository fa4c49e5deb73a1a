package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

func (c *Client) addReviews(ctx context.Context, snapshot *change.Snapshot) error {
	number := snapshot.Ref.Number
	reviews, err := wire.All(c.conn, pages(ctx, c, c.path("/pulls/%d/reviews", number), each(newReview)))
	if err != nil {
		return err
	}
	if snapshot.Comments, err = c.comments(ctx, number); err != nil {
		return err
	}
	authors := map[string]change.User{}
	for _, r := range reviews {
		r.addTo(snapshot)
		authors[r.ID] = r.Author
	}
	// Copilot signs a review and its comments on lines with different names.
	for i, comment := range snapshot.Comments {
		snapshot.Comments[i].Author = cmp.Or(authors[comment.Review], comment.Author)
	}
	wire.SortComments(snapshot.Comments)
	return nil
}

// review is a verdict, a text or both.
type review struct {
	change.Review
	text    change.Comment
	pending bool
}

func newReview(r *api.PullRequestReview) (review, error) {
	verdicts := map[string]change.Verdict{"APPROVED": change.Approved, "CHANGES_REQUESTED": change.ChangesRequested, "DISMISSED": change.Dismissed}
	reviewID, author, at := id(r.GetID()), user(r.User), r.GetSubmittedAt().Time
	return review{
		Review:  change.Review{ID: reviewID, Author: author, Verdict: verdicts[r.GetState()], Commit: r.GetCommitID(), Time: at},
		text:    change.Comment{ID: "review-" + reviewID, Review: reviewID, Author: author, Body: r.GetBody(), URL: r.GetHTMLURL(), Time: at},
		pending: r.GetState() == "PENDING",
	}, nil
}

func (r review) addTo(snapshot *change.Snapshot) {
	if r.pending {
		// Its author has not sent it yet.
		snapshot.Comments = slices.DeleteFunc(snapshot.Comments, func(p change.Comment) bool { return p.Review == r.ID })
		return
	}
	if r.Verdict != "" {
		snapshot.Reviews = append(snapshot.Reviews, r.Review)
	}
	if r.text.Body != "" {
		snapshot.Comments = append(snapshot.Comments, r.text)
	}
}

func (c *Client) comments(ctx context.Context, number int) ([]change.Comment, error) {
	onLines, err := wire.All(c.conn, pages(ctx, c, c.path("/pulls/%d/comments", number), each(lineComment)))
	if err != nil {
		return nil, err
	}
	onWhole, err := wire.All(c.conn, pages(ctx, c, c.path("/issues/%d/comments", number), each(issueComment)))
	return append(onLines, onWhole...), err
}

// lineComment names a thread after its first comment, the only one that takes replies.
func lineComment(comment *api.PullRequestComment) (change.Comment, error) {
	line := cmp.Or(comment.GetLine(), comment.GetOriginalLine())
	if comment.GetSide() == "LEFT" {
		line = -line
	}
	return change.Comment{
		ID: "line-" + id(comment.GetID()), Thread: id(cmp.Or(comment.GetInReplyTo(), comment.GetID())), Review: id(comment.GetPullRequestReviewID()),
		Author: user(comment.User), Body: comment.GetBody(), Path: comment.GetPath(), Line: line, URL: comment.GetHTMLURL(), Time: comment.GetCreatedAt().Time,
	}, nil
}

func issueComment(comment *api.IssueComment) (change.Comment, error) {
	return change.Comment{
		ID: "comment-" + id(comment.GetID()), Author: user(comment.User), Body: comment.GetBody(), URL: comment.GetHTMLURL(), Time: comment.GetCreatedAt().Time,
	}, nil
}

func id(n int64) string { return strconv.FormatInt(n, 10) }

// Answer implements forge.Reviews.
func (c *Client) Answer(ctx context.Context, number int, comment change.Comment, body string) error {
	path := c.path("/issues/%d/comments", number)
	if comment.Thread != "" {
		// go-github has no method for this endpoint.
		path = c.path("/pulls/%d/comments/%s/replies", number, url.PathEscape(comment.Thread))
	}
	req, err := c.api.NewRequest(http.MethodPost, path, &api.IssueComment{Body: &body})
	var posted api.IssueComment
	if err == nil {
		_, err = c.api.Do(ctx, req, &posted)
	}
	if err == nil && posted.GetID() == 0 {
		err = wire.ErrIncomplete
	}
	// No reply is taken while the user has an unsent review on this account.
	if comment.Thread != "" && wire.Says(err, "one pending review") {
		return c.Answer(ctx, number, change.Comment{}, comment.URL+"\n\n"+body)
	}
	return c.conn.WriteError(ctx, err)
}
