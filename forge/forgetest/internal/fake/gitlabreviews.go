package fake

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"docket/domain/change"
)

// lastBy returns each account's last note among those that keep accepts.
func (p *Pull) lastBy(keep func(*note) bool) (last []*note) {
	for _, who := range accounts {
		if notes := p.notesThat(func(n *note) bool { return n.who == who && keep(n) }); len(notes) > 0 {
			last = append(last, notes[len(notes)-1])
		}
	}
	return last
}

// gitlabApprovals says "approved" whoever has approved, since no approval is required.
func gitlabApprovals(c *call) (int, any) {
	verdicts := c.pull.lastBy(func(n *note) bool { return n.verdict != "" })
	approvals := slices.DeleteFunc(verdicts, func(n *note) bool { return n.verdict != change.Approved })
	return http.StatusOK, object{"approved": true, "approved_by": each(approvals, func(n *note) object { return object{"user": gitlabUser(n.who)} })}
}

// gitlabReviewers shows only the last thing that each did: a review that just
// comments replaces a request for changes.
func gitlabReviewers(c *call) (int, any) {
	reviews := c.pull.lastBy(func(n *note) bool { return n.who != c.pull.author && (n.verdict != "" || n.path != "") })
	states := map[change.Verdict]string{change.Approved: "approved", change.ChangesRequested: "requested_changes", "": "reviewed"}
	return http.StatusOK, each(slices.DeleteFunc(reviews, func(n *note) bool { return !n.dismissed.IsZero() }), func(n *note) object {
		return object{"user": gitlabUser(n.who), "state": states[n.verdict]}
	})
}

func gitlabVersions(c *call) (int, any) {
	versions := slices.Clone(c.pull.versions)
	slices.Reverse(versions)
	return http.StatusOK, each(paged(c, gitlabPage, versions), func(v version) object {
		return object{"id": v.at.UnixMilli(), "head_commit_sha": v.commit, "created_at": stamp(v.at, gitlabTime)}
	})
}

func threadID(id int64) string { return fmt.Sprintf("%040x", id) }

// gitlabNote numbers notes by their time, so that system notes fall in between.
func gitlabNote(n *note) object {
	return object{
		"id": 2 * n.at.UnixMilli(), "body": n.body, "author": gitlabUser(n.who), "created_at": stamp(n.at, gitlabTime),
		"system": false, "resolvable": n.path != "", "resolved": n.resolved,
		"position": when(n.path != "", object{"position_type": "text", "new_path": n.path, "new_line": n.line}),
	}
}

func systemNote(who, body string, at time.Time) object {
	id := 2*at.UnixMilli() + 1
	note := object{"id": id, "body": body, "author": gitlabUser(who), "created_at": stamp(at, gitlabTime), "system": true}
	return object{"id": threadID(id), "individual_note": true, "notes": []object{note}}
}

func gitlabDiscussions(c *call) (int, any) {
	words := map[change.Verdict]string{change.Approved: "approved this merge request", change.ChangesRequested: "requested changes"}
	var discussions []object
	for _, n := range c.pull.notes {
		if n.thread == n.id && n.body != "" {
			thread := c.pull.notesThat(func(reply *note) bool { return reply.thread == n.id })
			discussions = append(discussions, object{"id": threadID(int64(n.id)), "individual_note": n.path == "" && len(thread) == 1, "notes": each(thread, gitlabNote)})
		}
		if n.verdict != "" {
			discussions = append(discussions, systemNote(n.who, words[n.verdict], n.at))
		}
		if !n.dismissed.IsZero() {
			discussions = append(discussions, systemNote(Author, "removed review request for @"+n.who, n.dismissed))
		}
	}
	for _, v := range c.pull.versions[1:] {
		discussions = append(discussions, systemNote(Author, "added 1 commit", v.at))
	}
	return http.StatusOK, each(paged(c, gitlabPage, discussions), func(discussion object) object { return discussion })
}

func (f *Forge) gitlabComment(c *call) (int, any) {
	reply := note{who: c.who}
	if thread := c.PathValue("thread"); thread != "" {
		first := c.pull.notesThat(func(n *note) bool { return threadID(int64(n.id)) == thread })
		if len(first) == 0 {
			return http.StatusNotFound, message("404 Discussion Not Found")
		}
		reply.thread, reply.path, reply.line = first[0].id, first[0].path, first[0].line
	}
	reply.body = f.quickActions(c.pull, input[struct{ Body string }](c).Body)
	return http.StatusCreated, gitlabNote(f.addNote(c.pull, reply))
}
