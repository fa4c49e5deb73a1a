package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// addReviews pieces verdicts together, since GitLab keeps no list of them. The
// system notes say who gave which and when, the versions say what the head was
// then, and the present approvers and reviewers say what still stands.
func (c *Client) addReviews(ctx context.Context, snapshot *change.Snapshot, mr *api.MergeRequest, history []*api.Note) error {
	approvals, _, err := c.api.MergeRequestApprovals.GetConfiguration(mr.ProjectID, mr.IID, api.WithContext(ctx))
	if err != nil || approvals == nil {
		return c.conn.ReadError(ctx, cmp.Or(err, wire.ErrIncomplete))
	}
	reviewers, err := all(ctx, c, func(page ...api.RequestOptionFunc) ([]*api.MergeRequestReviewer, *api.Response, error) {
		return c.api.MergeRequests.GetMergeRequestReviewers(mr.ProjectID, mr.IID, page...)
	})
	if err != nil {
		return err
	}
	reviews := noted(history)
	if err := c.addCommits(ctx, mr, reviews); err != nil {
		return err
	}
	approvers := map[int64]bool{}
	for _, approver := range approvals.ApprovedBy {
		if approver.User != nil {
			approvers[approver.User.ID] = true
			reviews = ensure(reviews, approver.User, change.Approved)
		}
	}
	for i, r := range reviews {
		if r.Verdict == change.Approved && !approvers[r.Author.ID] {
			reviews[i].Verdict = change.Dismissed
		}
	}
	for _, reviewer := range reviewers {
		if reviewer.State == "requested_changes" && reviewer.User != nil {
			reviews = ensure(reviews, reviewer.User, change.ChangesRequested)
		}
	}
	snapshot.Reviews, snapshot.Awaited = reviews, awaited(reviewers, history, reviews)
	snapshot.NeedsApproval = approvals.ApprovalsLeft > 0 || mr.DetailedMergeStatus == "not_approved"
	return nil
}

// noted reads verdicts from system notes. A request for changes outlasts the
// reviewer's state, which a later comment resets, and ends with the reviewer's
// approval or removal.
func noted(history []*api.Note) (reviews []change.Review) {
	verdicts := map[string]change.Verdict{"approved this merge request": change.Approved, "requested changes": change.ChangesRequested}
	for _, note := range history {
		if verdict, ok := verdicts[note.Body]; ok {
			reviews = append(reviews, change.Review{ID: strconv.FormatInt(note.ID, 10), Author: author(note), Verdict: verdict, Time: when(note.CreatedAt)})
		} else if _, names, ok := strings.Cut(note.Body, "removed review request for "); ok {
			removed := strings.Fields(strings.ReplaceAll(names, ",", " "))
			for i, r := range reviews {
				if r.Verdict == change.ChangesRequested && slices.Contains(removed, "@"+r.Author.Login) {
					reviews[i].Verdict = change.Dismissed
				}
			}
		}
	}
	return reviews
}

// ensure adds a verdict that stands although no note tells of it. It is given
// no commit, and an approval never displaces a request for changes that way.
func ensure(reviews []change.Review, who *api.BasicUser, verdict change.Verdict) []change.Review {
	if slices.ContainsFunc(change.Standing(reviews), func(r change.Review) bool {
		return r.Author.ID == who.ID && (r.Verdict == verdict || r.Verdict == change.ChangesRequested)
	}) {
		return reviews
	}
	return append(reviews, change.Review{ID: fmt.Sprintf("%s-%d", verdict, who.ID), Author: change.User{ID: who.ID, Login: who.Username}, Verdict: verdict})
}

// addCommits gives each review the head of the last version before it.
func (c *Client) addCommits(ctx context.Context, mr *api.MergeRequest, reviews []change.Review) error {
	if len(reviews) == 0 {
		return nil
	}
	versions, err := all(ctx, c, func(page ...api.RequestOptionFunc) ([]*api.MergeRequestDiffVersion, *api.Response, error) {
		return c.api.MergeRequests.GetMergeRequestDiffVersions(mr.ProjectID, mr.IID, &api.GetMergeRequestDiffVersionsOptions{ListOptions: fullPages}, page...)
	})
	for i, r := range reviews {
		var latest time.Time
		for _, version := range versions {
			if at := when(version.CreatedAt); at.Before(r.Time) && at.After(latest) {
				latest, reviews[i].Commit = at, version.HeadCommitSHA
			}
		}
	}
	return err
}
