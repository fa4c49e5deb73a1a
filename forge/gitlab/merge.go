package gitlab

import (
	"context"
	"errors"
	"net/http"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

// Merge implements forge.Finisher. A call chooses only whether to squash; the
// project's settings decide between a merge commit and a fast-forward.
func (c *Client) Merge(ctx context.Context, number int, head string, method change.MergeMethod) (forge.Merge, error) {
	if err := c.conn.RequireHead(head); err != nil {
		return forge.Merge{}, err
	}
	project, err := c.project(ctx, c.pid())
	if err != nil {
		return forge.Merge{}, err
	}
	if err := c.allows(project, method); err != nil {
		return forge.Merge{}, err
	}
	if err := c.prepare(ctx, number, head, method == change.MethodSquash); err != nil {
		return forge.Merge{}, err
	}
	merge := c.accept
	if project.MergeTrainsEnabled {
		merge = c.board
	}
	result, err := merge(ctx, project.ID, int64(number), head, method == change.MethodSquash)
	switch wire.Status(err) {
	case http.StatusConflict:
		err = wire.As(forge.ErrHeadMoved, err)
	case http.StatusMethodNotAllowed, http.StatusUnprocessableEntity:
		err = c.explain(ctx, number, err)
	case http.StatusUnauthorized:
		// Here it also means that a good login may not merge.
		if _, selfErr := c.Self(ctx); selfErr == nil {
			err = c.conn.Fail(forge.ErrRefused, "this account may not merge into the target branch")
		}
	}
	return result, c.conn.WriteError(ctx, err)
}

// VetMethod implements forge.Finisher.
func (c *Client) VetMethod(ctx context.Context, method change.MergeMethod) error {
	project, err := c.project(ctx, c.pid())
	if err != nil {
		return err
	}
	return c.allows(project, method)
}

func (c *Client) allows(project *api.Project, method change.MergeMethod) error {
	switch {
	case method == change.MethodRebase && project.MergeMethod == api.NoFastForwardMerge:
		return c.conn.Fail(forge.ErrRefused,
			"this project merges with merge commits, so it cannot rebase. Choose squash or merge, or change the project's merge method")
	case method != change.MethodSquash && project.SquashOption == api.SquashOptionAlways:
		return c.conn.Fail(forge.ErrRefused, "this project always squashes. Choose squash, or change the project's squash option")
	}
	return nil
}

// prepare does what GitLab leaves out, if the merge is going to be accepted.
func (c *Client) prepare(ctx context.Context, number int, head string, squash bool) error {
	mr, err := c.get(ctx, number)
	if err != nil || mr.SHA != head || mr.State != "opened" || mr.Draft {
		return err
	}
	if err := c.testEndedDraft(ctx, mr); err != nil {
		return err
	}
	// A merge can turn squashing on, but not off.
	if mr.Squash && !squash {
		_, _, err = c.api.MergeRequests.UpdateMergeRequest(mr.ProjectID, mr.IID, &api.UpdateMergeRequestOptions{Squash: &squash}, api.WithContext(ctx))
	}
	return unmerged(c.conn.WriteError(ctx, err))
}

// unmerged is for a write before the merge. Whatever came of it, nothing has merged.
func unmerged(err error) error {
	if errors.Is(err, forge.ErrUnknownOutcome) {
		return wire.As(forge.ErrTransient, err)
	}
	return err
}

// explain looks behind a refusal that gives no reason, which GitLab also sends
// while it checks the request anew.
func (c *Client) explain(ctx context.Context, number int, refusal error) error {
	if !wire.Says(refusal, "method not allowed", "branch cannot be merged") {
		return refusal
	}
	mr, err := c.get(ctx, number)
	if err != nil {
		return wire.As(forge.ErrTransient, refusal)
	}
	state, blocker := mergeability(mr)
	switch {
	case state == change.Undecided, state == change.Mergeable && wire.Status(refusal) == http.StatusMethodNotAllowed:
		return c.conn.Fail(forge.ErrTransient, "it is checking anew whether the request can merge")
	case state == change.Mergeable:
		return refusal
	}
	return c.conn.Report(ctx, forge.ErrRefused, "its merge status is "+blocker)
}

func (c *Client) accept(ctx context.Context, project, number int64, head string, squash bool) (forge.Merge, error) {
	mr, _, err := c.api.MergeRequests.AcceptMergeRequest(project, number, &api.AcceptMergeRequestOptions{SHA: &head, Squash: &squash}, api.WithContext(ctx))
	if err := completed(mr, err); err != nil {
		return forge.Merge{}, err
	}
	if mr.State != "merged" {
		return forge.Merge{}, c.conn.Fail(forge.ErrUnknownOutcome, "it accepted the merge but has not finished it")
	}
	return forge.Merge{Commit: c.request(&mr.BasicMergeRequest).MergeCommit}, nil
}

// board joins the merge train, which a direct merge would jump.
func (c *Client) board(ctx context.Context, project, number int64, head string, squash bool) (forge.Merge, error) {
	_, _, err := c.api.MergeTrains.AddMergeRequestToMergeTrain(project, number, &api.AddMergeRequestToMergeTrainOptions{SHA: &head, Squash: &squash}, api.WithContext(ctx))
	return forge.Merge{Queued: err == nil}, err
}

// Dequeue implements forge.Queue. GitLab answers with a bare status, and with
// 201 even if it failed, so only a fresh read shows the result.
func (c *Client) Dequeue(ctx context.Context, number int) error {
	project, err := c.id(ctx, c.repo.Project)
	if err != nil {
		return err
	}
	if _, _, err := c.api.MergeRequests.CancelMergeWhenPipelineSucceeds(project, int64(number), api.WithContext(ctx)); err != nil {
		return c.conn.WriteError(ctx, err)
	}
	if mr, err := c.get(ctx, number); err != nil || mr.State != "opened" || mr.MergeWhenPipelineSucceeds {
		return c.conn.Fail(forge.ErrUnknownOutcome, "it does not show that the request has left the merge train")
	}
	return nil
}

func mergeability(mr *api.MergeRequest) (change.Mergeability, string) {
	status := mr.DetailedMergeStatus
	// The status names one blocker, and may hide a conflict behind another.
	switch {
	case mr.State == "locked":
		return change.Undecided, mr.State
	case status == "need_rebase":
		return change.Behind, status
	case status == "conflict", mr.HasConflicts:
		return change.Conflicting, "conflict"
	}
	switch status {
	case "mergeable":
		return change.Mergeable, ""
	case "unchecked", "checking", "preparing", "approvals_syncing", "ci_still_running", "merge_time":
		return change.Undecided, status
	}
	return change.Blocked, status
}
