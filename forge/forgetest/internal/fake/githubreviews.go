package fake

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"docket/domain/change"
)

func (c *call) githubNote(n *note, anchor string) object {
	return object{
		"id": n.id, "user": githubUser(n.who), "body": n.body, "author_association": "CONTRIBUTOR",
		"html_url": fmt.Sprintf("%s#%s%d", c.githubURL(c.pull), anchor, n.id),
	}
}

// reviews lists the verdicts, and the review that holds each comment on a line.
func (p *Pull) reviews() []*note {
	return p.notesThat(func(n *note) bool { return n.verdict != "" || n.path != "" })
}

func githubReviews(c *call) (int, any) {
	return http.StatusOK, each(paged(c, githubPage, c.pull.reviews()), func(n *note) object {
		review := c.githubNote(n, "pullrequestreview-")
		review["commit_id"], review["submitted_at"] = n.commit, stamp(n.at, time.RFC3339)
		switch {
		case !n.dismissed.IsZero():
			review["state"] = "DISMISSED"
		case n.verdict == change.Approved:
			review["state"] = "APPROVED"
		case n.verdict == change.ChangesRequested:
			review["state"] = "CHANGES_REQUESTED"
		default:
			review["state"], review["body"] = "COMMENTED", ""
		}
		return review
	})
}

func (c *call) githubLineComment(n *note) object {
	comment := c.githubNote(n, "discussion_r")
	comment["pull_request_review_id"], comment["created_at"] = n.id, stamp(n.at, time.RFC3339)
	comment["path"], comment["line"], comment["side"] = n.path, n.line, "RIGHT"
	if n.thread != n.id {
		comment["in_reply_to_id"] = n.thread
	}
	return comment
}

func githubLineComments(c *call) (int, any) {
	return http.StatusOK, each(paged(c, githubPage, c.pull.notesThat(func(n *note) bool { return n.path != "" })), c.githubLineComment)
}

func (p *Pull) lineThreads() []*note {
	return p.notesThat(func(n *note) bool { return n.path != "" && n.thread == n.id })
}

func (f *Forge) githubReply(c *call) (int, any) {
	in := input[struct{ Body string }](c)
	for _, first := range c.pull.lineThreads() {
		if first.id == number(c.PathValue("first")) {
			return http.StatusCreated, c.githubLineComment(f.addNote(c.pull, note{who: c.who, body: in.Body, thread: first.id, path: first.path, line: first.line}))
		}
	}
	return githubInvalid(object{"field": "in_reply_to", "code": "invalid"})
}

func (c *call) githubIssueComment(n *note) object {
	comment := c.githubNote(n, "issuecomment-")
	comment["created_at"] = stamp(n.at, time.RFC3339)
	return comment
}

func githubComments(c *call) (int, any) {
	notes := c.pull.notesThat(func(n *note) bool { return n.verdict == "" && n.path == "" })
	return http.StatusOK, each(paged(c, githubPage, notes), c.githubIssueComment)
}

func (f *Forge) githubComment(c *call) (int, any) {
	return http.StatusCreated, c.githubIssueComment(f.addNote(c.pull, note{who: c.who, body: input[struct{ Body string }](c).Body}))
}

// githubChecks divides a commit's checks between GitHub's two systems: a name
// with a slash, such as "ci/build", is a commit status.
func (c *call) githubChecks(statuses bool) (checks []change.Check) {
	for _, check := range c.project.checks[c.PathValue("commit")] {
		if strings.Contains(check.Name, "/") == statuses {
			checks = append(checks, check)
		}
	}
	return checks
}

var githubCheckWords = map[change.CheckState]string{change.Pending: "pending", change.Passed: "success", change.Failed: "failure"}

func githubCheckRuns(c *call) (int, any) {
	checks := c.githubChecks(false)
	return http.StatusOK, object{"total_count": len(checks), "check_runs": each(paged(c, githubPage, checks), func(check change.Check) object {
		run := object{"name": check.Name, "html_url": check.URL, "output": object{"summary": check.Summary}, "status": "in_progress", "conclusion": nil}
		if check.State != change.Pending {
			run["status"], run["conclusion"] = "completed", githubCheckWords[check.State]
		}
		return run
	})}
}

func githubStatus(c *call) (int, any) {
	checks, state := c.githubChecks(true), "pending"
	if len(checks) > 0 {
		state = githubCheckWords[worst(checks)]
	}
	return http.StatusOK, object{"state": state, "total_count": len(checks), "statuses": each(paged(c, githubPage, checks), func(check change.Check) object {
		return object{"context": check.Name, "state": githubCheckWords[check.State], "target_url": when(check.URL != "", check.URL), "description": check.Summary}
	})}
}

func worst(checks []change.Check) change.CheckState {
	state := change.Passed
	for _, check := range checks {
		if state != change.Failed && check.State != change.Passed {
			state = check.State
		}
	}
	return state
}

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
	if p := f.project(in.Variables.Owner + "/" + in.Variables.Name); p != nil {
		c.pull = p.pull(in.Variables.Number)
	} else {
		c.pull = f.node(in.Variables.ID)
	}
	switch p := c.pull; {
	case p == nil:
		return graphError("NOT_FOUND", "Could not resolve to a PullRequest.")
	case strings.Contains(in.Query, "markPullRequestReadyForReview"):
		p.draft = false
		return http.StatusOK, object{"data": object{"markPullRequestReadyForReview": object{"clientMutationId": nil}}}
	case strings.Contains(in.Query, "dequeuePullRequest"):
		if !p.queued {
			return graphError("UNPROCESSABLE", "Pull request is not in the merge queue.")
		}
		p.queued = false
		return http.StatusOK, object{"data": object{"dequeuePullRequest": object{"clientMutationId": nil}}}
	case !strings.Contains(in.Query, "enqueuePullRequest"):
		return http.StatusOK, object{"data": object{"repository": object{"pullRequest": graphPull(p, number(in.Variables.After))}}}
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

func graphPull(p *Pull, after int) object {
	threads := p.lineThreads()
	end := min(after+100, len(threads))
	return object{
		"id": nodeID(p), "isDraft": p.draft, "headRefOid": p.head(), "isMergeQueueEnabled": p.project.MergeQueue, "isInMergeQueue": p.queued,
		"reviews": object{"nodes": each(p.reviews(), func(n *note) object {
			return object{"authorCanPushToRepository": canWrite(n.who), "author": object{"login": n.who}}
		})},
		"reviewThreads": object{
			"pageInfo": object{"hasNextPage": end < len(threads), "endCursor": when(end > 0, strconv.Itoa(end))},
			"nodes": each(threads[after:end], func(n *note) object {
				return object{"isResolved": n.resolved, "comments": object{"nodes": []object{{"fullDatabaseId": strconv.Itoa(n.id)}}}}
			}),
		},
	}
}
