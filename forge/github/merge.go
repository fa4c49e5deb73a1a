package github

import (
	"context"
	"net/http"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

// Merge implements forge.Finisher.
func (c *Client) Merge(ctx context.Context, number int, head string, method change.MergeMethod) (forge.Merge, error) {
	if err := c.conn.RequireHead(head); err != nil {
		return forge.Merge{}, err
	}
	pull, err := c.graph(ctx, number)
	if err != nil {
		return forge.Merge{}, err
	}
	if pull.IsMergeQueueEnabled {
		err := c.enqueue(ctx, pull, head)
		return forge.Merge{Queued: err == nil}, err
	}
	owner, repo := c.name()
	result, _, err := c.api.PullRequests.Merge(ctx, owner, repo, number, "", &api.PullRequestOptions{SHA: head, MergeMethod: string(method)})
	switch {
	case wire.Status(err) == http.StatusConflict:
		err = wire.As(forge.ErrHeadMoved, err)
	case wire.Says(err, "base branch was modified"):
		err = wire.As(forge.ErrTransient, err)
	case err == nil && !result.GetMerged():
		err = wire.ErrIncomplete
	}
	return forge.Merge{Commit: result.GetSHA()}, c.conn.WriteError(ctx, err)
}

func (c *Client) enqueue(ctx context.Context, pull graphPull, head string) error {
	if pull.HeadRefOid != head {
		return c.conn.Fail(forge.ErrHeadMoved, "the branch has other commits now")
	}
	if pull.IsInMergeQueue {
		return nil
	}
	return c.mutate(ctx, enqueueMutation, map[string]any{"id": pull.ID, "head": head})
}

// Dequeue implements forge.Queue.
func (c *Client) Dequeue(ctx context.Context, number int) error {
	pull, err := c.graph(ctx, number)
	if err != nil {
		return err
	}
	return c.mutate(ctx, dequeueMutation, map[string]any{"id": pull.ID})
}

// VetMethod implements forge.Finisher. GitHub tells only a token that can push.
func (c *Client) VetMethod(ctx context.Context, method change.MergeMethod) error {
	known, _, err := get(ctx, c, c.path(""), func(repo *api.Repository) (wire.Methods, error) {
		return wire.Methods{Squash: repo.AllowSquashMerge, Merge: repo.AllowMergeCommit, Rebase: repo.AllowRebaseMerge}, nil
	})
	if err != nil {
		return err
	}
	return c.conn.VetMethod(known, method)
}
