package fake

import (
	"fmt"
	"net/http"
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
	if n.who == Copilot {
		comment["user"] = object{"id": accountID(Copilot), "login": "Copilot", "type": "Bot"}
	}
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

// githubEvents credits a code owner's request to whoever caused it.
func githubEvents(c *call) (int, any) {
	return http.StatusOK, each(paged(c, githubPage, c.pull.asked), func(a ask) object {
		return object{
			"event": "review_requested", "created_at": stamp(a.at, time.RFC3339), "actor": githubUser(a.by), "review_requester": githubUser(a.by),
			"requested_reviewer": when(!a.team(), githubUser(a.who)), "requested_team": when(a.team(), object{"slug": a.who}),
		}
	})
}
