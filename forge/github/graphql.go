package github

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

const (
	pullQuery = `query Pull($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      id state mergeCommit { oid } isDraft headRefOid isMergeQueueEnabled isInMergeQueue reviewDecision
      baseRef { refUpdateRule { requiresConversationResolution } }
      reviewRequests(first: 100) { nodes { asCodeOwner requestedReviewer { ... on User { databaseId } } } }
      reviews(last: 100) { nodes { authorCanPushToRepository author { login } } }
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved resolvedBy { databaseId login } comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}`
	markReadyMutation = `mutation MarkReady($id: ID!) {
  markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId }
}`
	enqueueMutation = `mutation Enqueue($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}`
	dequeueMutation = `mutation Dequeue($id: ID!) {
  dequeuePullRequest(input: {id: $id}) { clientMutationId }
}`
)

// graphPull holds the facts about a pull request that REST lacks.
type graphPull struct {
	MergeCommit                                  struct{ Oid string }
	ID, State, HeadRefOid, ReviewDecision        string
	IsDraft, IsMergeQueueEnabled, IsInMergeQueue bool
	BaseRef                                      struct {
		RefUpdateRule struct{ RequiresConversationResolution bool }
	}
	Reviews        struct{ Nodes []graphReview }
	ReviewRequests struct{ Nodes []graphRequest }
	ReviewThreads  struct {
		PageInfo struct {
			HasNextPage bool
			EndCursor   *string
		}
		Nodes []graphThread
	}
}

type graphReview struct {
	AuthorCanPushToRepository bool
	Author                    struct{ Login string }
}

type graphRequest struct {
	AsCodeOwner       bool
	RequestedReviewer struct{ DatabaseID int64 }
}

func (p graphPull) asksCodeOwner(who change.User) bool {
	return slices.ContainsFunc(p.ReviewRequests.Nodes, func(r graphRequest) bool { return r.AsCodeOwner && r.RequestedReviewer.DatabaseID == who.ID })
}

type graphThread struct {
	ID         string
	IsResolved bool
	ResolvedBy struct {
		DatabaseID int64
		Login      string
	}
	Comments struct {
		Nodes []struct{ FullDatabaseID string }
	}
}

// graph reads a pull request with all of its threads.
func (c *Client) graph(ctx context.Context, number int) (graphPull, error) {
	c.graphs.Delete(number)
	owner, repo := c.name()
	var pull graphPull
	threads, err := wire.All(c.conn, func(int) ([]graphThread, bool, error) {
		var data struct {
			Repository struct{ PullRequest graphPull }
		}
		variables := map[string]any{"owner": owner, "name": repo, "number": number, "after": pull.ReviewThreads.PageInfo.EndCursor}
		err := c.graphQL(wire.Reading(ctx), pullQuery, variables, &data)
		pull = data.Repository.PullRequest
		if err == nil && pull.ID == "" {
			err = wire.ErrIncomplete
		}
		return pull.ReviewThreads.Nodes, pull.ReviewThreads.PageInfo.HasNextPage, c.conn.ReadError(ctx, err)
	})
	pull.ReviewThreads.Nodes = threads
	return pull, err
}

// threads returns each by the id of its first comment.
func (p graphPull) threads() map[string]graphThread {
	ids := map[string]graphThread{}
	for _, thread := range p.ReviewThreads.Nodes {
		for _, first := range thread.Comments.Nodes {
			ids[first.FullDatabaseID] = thread
		}
	}
	return ids
}

func (c *Client) mutate(ctx context.Context, mutation string, variables map[string]any) error {
	return c.conn.WriteError(ctx, c.graphQL(ctx, mutation, variables, new(struct{})))
}

type graphError struct {
	Type, Message string
	Path          []any
}

// hidesDetail is true of what an app is told about a team that was asked for a review, or about a branch's rules.
func (e graphError) hidesDetail() bool {
	return e.Type == "FORBIDDEN" && (slices.Contains(e.Path, any("reviewRequests")) || slices.Contains(e.Path, any("baseRef")))
}

// graphQL makes one call. Its failures arrive with status 200, perhaps beside
// a partial result, which is not used.
func (c *Client) graphQL(ctx context.Context, query string, variables map[string]any, data any) error {
	// The endpoint is /graphql beside a hosted API and /api/graphql beside /api/v3/.
	req, err := c.api.NewRequest(http.MethodPost, "../graphql", map[string]any{"query": query, "variables": variables})
	if err != nil {
		return err
	}
	var reply struct {
		Data   json.RawMessage
		Errors []graphError
	}
	resp, err := c.api.Do(ctx, req, &reply)
	if err != nil {
		return err
	}
	reply.Errors = slices.DeleteFunc(reply.Errors, graphError.hidesDetail)
	if len(reply.Errors) == 0 {
		return json.Unmarshal(reply.Data, data)
	}
	first := reply.Errors[0]
	failure := c.conn.Report(ctx, forge.ErrRefused, first.Message)
	switch {
	case strings.HasPrefix(first.Type, "RATE_LIMIT"):
		return c.conn.RateLimited(failure.Reason, resp.Header, c.conn.Login(ctx))
	case first.Type == "NOT_FOUND":
		failure.Kind = forge.ErrNotFound
	case first.Type == "INSUFFICIENT_SCOPES", wire.Says(failure, "not accessible"):
		failure.Kind, failure.Hint = forge.ErrAuth, c.conn.LoginHint
	case wire.Says(failure, "something went wrong"):
		return errors.New(failure.Reason)
	}
	return failure
}
