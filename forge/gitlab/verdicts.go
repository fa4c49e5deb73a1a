package gitlab

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
)

// addReviews pieces verdicts together, since GitLab keeps no list of them. The
// system notes say who gave which and when, the versions say what the head was
// then, and the present approvers and reviewers say what still stands.
func (c *Client) addReviews(ctx context.Context, snapshot *change.Snapshot, mr *api.MergeRequest, history []*api.Note) error {
	var present approvals
	if err := c.decode(ctx, fmt.Sprintf("projects/%d/merge_requests/%d/approvals", mr.ProjectID, mr.IID), &present); err != nil {
		return err
	}
	reviewers, err := all(ctx, c, func(page ...api.RequestOptionFunc) ([]*api.MergeRequestReviewer, *api.Response, error) {
		return c.api.MergeRequests.GetMergeRequestReviewers(mr.ProjectID, mr.IID, page...)
	})
	if err != nil {
		return err
	}
	reviews := present.correct(noted(history))
	if err := c.addCommits(ctx, mr, reviews); err != nil {
		return err
	}
	if err := c.dismissWithdrawn(ctx, mr, reviews); err != nil {
		return err
	}
	for _, reviewer := range reviewers {
		if reviewer.State == "requested_changes" && reviewer.User != nil {
			reviews = ensure(reviews, reviewer.User, change.ChangesRequested)
		}
	}
	snapshot.Reviews, snapshot.Awaited = reviews, awaited(reviewers, history, reviews)
	snapshot.NeedsApproval = present.Left > 0 || mr.DetailedMergeStatus == "not_approved"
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
		} else if _, removed := reviewerChanges(note); removed != nil {
			dismiss(reviews, change.ChangesRequested, func(r change.Review) bool { return slices.Contains(removed, r.Author.Login) })
		}
	}
	return reviews
}

func dismiss(reviews []change.Review, verdict change.Verdict, applies func(change.Review) bool) {
	for i, r := range reviews {
		if r.Verdict == verdict && applies(r) {
			reviews[i].Verdict = change.Dismissed
		}
	}
}

// ensure adds a verdict that stands although no note tells of it. It is given
// no commit, and an approval never displaces a request for changes that way.
func ensure(reviews []change.Review, who *api.BasicUser, verdict change.Verdict) []change.Review {
	if slices.ContainsFunc(change.Standing(reviews), func(r change.Review) bool {
		return r.Author.ID == who.ID && (r.Verdict == verdict || r.Verdict == change.ChangesRequested)
	}) {
		return reviews
	}
	return append(reviews, unnoted(who, verdict))
}

func unnoted(who *api.BasicUser, verdict change.Verdict) change.Review {
	return change.Review{ID: fmt.Sprintf("%s-%d", verdict, who.ID), Author: user(who), Verdict: verdict}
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
