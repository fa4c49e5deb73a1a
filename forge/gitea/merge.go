package gitea

import (
	"context"
	"net/http"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

// settled reads a request once Gitea has had time to test its merge. The API
// shows a test in progress and a conflict alike, as not mergeable.
func (c *Client) settled(ctx context.Context, number int) (pr *api.PullRequest, err error) {
	var commits string
	waitErr := patiently(ctx, func() bool {
		pr, err = c.pull(ctx, number)
		if err != nil || pr.Mergeable || pr.State != api.StateOpen || c.request(pr).Draft {
			return true
		}
		waited, _ := c.conflicts.Load(number)
		commits = pr.Head.Sha + pr.Base.Sha
		return waited == commits
	})
	if waitErr != nil {
		return nil, waitErr
	}
	if err == nil && !pr.Mergeable {
		c.conflicts.Store(number, commits)
	}
	return pr, err
}

// hasTarget reports whether the head is known to have all of the target's commits,
// and so cannot conflict with it, however long Gitea's test takes.
func (c *Client) hasTarget(ctx context.Context, pr *api.PullRequest) bool {
	sdk, owner, repo := c.api(ctx)
	missing, _, err := sdk.CompareCommits(owner, repo, pr.Head.Sha, pr.Base.Sha)
	return err == nil && missing.TotalCommits == 0
}

func (c *Client) isStrict(branch string) bool {
	_, strict := c.strict.Load(branch)
	return strict
}

// Merge implements forge.Finisher.
func (c *Client) Merge(ctx context.Context, number int, head string, method change.MergeMethod) (forge.Merge, error) {
	if err := c.conn.RequireHead(head); err != nil {
		return forge.Merge{}, err
	}
	before, err := c.settled(ctx, number)
	if err != nil {
		return forge.Merge{}, err
	}
	// Gitea counts how far a new head is behind only a moment after its push, and then tests it.
	counting := false
	waitErr := patiently(ctx, func() bool {
		err = c.write(ctx, func(sdk *api.Client, owner, repo string) error {
			_, _, err := sdk.MergePullRequest(owner, repo, int64(number), api.MergePullRequestOption{Style: api.MergeStyle(method), HeadCommitId: head})
			return err
		})
		counting = counting && wire.Says(err, "try again later") || wire.Says(err, "behind the base") && c.hasTarget(ctx, before)
		return !counting
	})
	if waitErr != nil {
		return forge.Merge{}, waitErr
	}
	if c.learnNeed(number, err) {
		return forge.Merge{}, wire.As(forge.ErrTransient, err)
	}
	switch {
	case wire.Status(err) == http.StatusConflict && wire.Says(err, "head out of date"):
		return forge.Merge{}, wire.As(forge.ErrHeadMoved, err)
	case wire.Says(err, "behind the base"):
		c.strict.Store(before.Base.Name, true)
		return forge.Merge{}, wire.As(forge.ErrTransient, err)
	case wire.Says(err, "try again later") && before.Mergeable:
		return forge.Merge{}, wire.As(forge.ErrTransient, err)
	case wire.Says(err, "try again later"):
		return forge.Merge{}, c.conn.Fail(forge.ErrRefused, "the branch conflicts with its target")
	case err != nil:
		return forge.Merge{}, err
	}
	// The reply is empty, so only a fresh read shows that it came from Gitea.
	after, err := c.get(ctx, number)
	if err != nil || after.State != change.Merged {
		return forge.Merge{}, c.conn.Fail(forge.ErrUnknownOutcome, "it accepted the merge but does not show it yet")
	}
	return forge.Merge{Commit: after.MergeCommit}, nil
}

// VetMethod implements forge.Finisher.
func (c *Client) VetMethod(ctx context.Context, method change.MergeMethod) error {
	sdk, owner, name := c.api(ctx)
	repo, _, err := sdk.GetRepo(owner, name)
	if err != nil {
		return c.conn.ReadError(ctx, err)
	}
	return c.conn.VetMethod(wire.Methods{Squash: &repo.AllowSquash, Merge: &repo.AllowMerge, Rebase: &repo.AllowRebase}, method)
}
