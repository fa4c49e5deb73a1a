package fake

import (
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"docket/domain/change"
)

type graphInput struct {
	Query     string
	Variables struct {
		Owner, Name, After, ID, Head string
		Number                       int
		ghVariables
	}
}

// graphQL knows the operations that Docket sends by the fields they name.
func (f *Forge) graphQL(c *call) (int, any) {
	in := input[graphInput](c)
	if status, reply := f.ghQuery(c, in); status != 0 {
		return status, reply
	}
	if strings.Contains(in.Query, "{ viewer ") {
		user := githubUser(c.who)
		return http.StatusOK, object{"data": object{"viewer": object{"login": user["login"], "databaseId": user["id"]}}}
	}
	if p := f.project(in.Variables.Owner + "/" + in.Variables.Name); p != nil {
		c.pull = p.pull(in.Variables.Number)
	} else {
		c.pull = f.node(strings.Split(in.Variables.ID, "/")[0])
	}
	switch p := c.pull; {
	case p == nil:
		return graphError("NOT_FOUND", "Could not resolve to a PullRequest.")
	case strings.Contains(in.Query, "markPullRequestReadyForReview"):
		f.setDraft(p, false)
		return http.StatusOK, object{"data": object{"markPullRequestReadyForReview": object{"clientMutationId": nil}}}
	case strings.Contains(in.Query, "resolveReviewThread"):
		p.resolve(number(path.Base(in.Variables.ID)), c.who)
		return http.StatusOK, object{"data": object{"resolveReviewThread": object{"clientMutationId": nil}}}
	case strings.Contains(in.Query, "dequeuePullRequest"):
		if !p.queued {
			return graphError("UNPROCESSABLE", "Pull request is not in the merge queue.")
		}
		p.queued = false
		return http.StatusOK, object{"data": object{"dequeuePullRequest": object{"clientMutationId": nil}}}
	case !strings.Contains(in.Query, "enqueuePullRequest"):
		return http.StatusOK, f.graphRead(c, number(in.Variables.After))
	case in.Variables.Head != p.head(), p.draft, p.queued, p.state != change.Open, p.conflicts():
		return graphError("UNPROCESSABLE", "Pull request cannot be added to the merge queue.")
	}
	c.pull.queued = true
	return http.StatusOK, object{"data": object{"enqueuePullRequest": object{"clientMutationId": nil}}}
}

// node returns the request with a GraphQL id, or nil.
func (f *Forge) node(id string) *Pull {
	if parts := strings.Split(id, "_"); len(parts) == 3 && f.project(parts[1]) != nil {
		return f.project(parts[1]).pull(number(parts[2]))
	}
	return nil
}

func graphError(kind, text string) (int, any) {
	return http.StatusOK, object{"data": nil, "errors": []object{{"type": kind, "message": text}}}
}

// graphRead tells an app nothing about a team, but gives it the rest.
func (f *Forge) graphRead(c *call, after int) object {
	p := c.pull
	if p.MergesMidRead && p.queued {
		f.merge(p, change.MethodMerge)
	}
	reply := object{"data": object{"repository": object{"pullRequest": graphPull(p, after)}}}
	if i := slices.IndexFunc(p.unanswered(), ask.team); i >= 0 && c.who == Bot {
		reply["errors"] = []object{{
			"type": "FORBIDDEN", "message": "Resource not accessible by integration",
			"path": []any{"repository", "pullRequest", "reviewRequests", "nodes", i, "requestedReviewer"},
		}}
	}
	return reply
}

func graphPull(p *Pull, after int) object {
	threads := p.lineThreads()
	end := min(after+100, len(threads))
	return object{
		"id": nodeID(p), "isDraft": p.draft, "headRefOid": p.head(), "isMergeQueueEnabled": p.project.MergeQueue, "isInMergeQueue": p.queued,
		"state": strings.ToUpper(string(p.state)), "mergeCommit": when(p.state == change.Merged, object{"oid": p.mergeCommit}),
		"baseRef":        object{"refUpdateRule": when(p.protection().ResolvedThreads && !p.protection().Ruleset, object{"requiresConversationResolution": true})},
		"reviewDecision": when(p.approvalsLeft() > 0, "REVIEW_REQUIRED"),
		"reviewRequests": object{"nodes": each(p.unanswered(), func(a ask) object {
			return object{"asCodeOwner": a.codeOwner, "requestedReviewer": when(!a.team(), object{"databaseId": accountID(a.who)})}
		})},
		"reviews": object{"nodes": each(p.reviews(), func(n *note) object {
			return object{"authorCanPushToRepository": canWrite(n.who), "author": object{"login": n.who}}
		})},
		"reviewThreads": object{
			"pageInfo": object{"hasNextPage": end < len(threads), "endCursor": when(end > 0, strconv.Itoa(end))},
			"nodes": each(threads[after:end], func(n *note) object {
				return object{
					"id": nodeID(p) + "/" + strconv.Itoa(n.id), "comments": object{"nodes": []object{{"fullDatabaseId": strconv.Itoa(n.id)}}},
					"isResolved": n.resolver != "", "resolvedBy": when(n.resolver != "", object{"databaseId": accountID(n.resolver), "login": n.resolver}),
				}
			}),
		},
	}
}
