package fake

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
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

func gitlabApprovals(c *call) (int, any) {
	left := c.pull.approvalsLeft()
	return http.StatusOK, object{"approved": left == 0, "approvals_left": left, "approved_by": each(c.pull.approvals(), func(n *note) object {
		return object{"user": gitlabUser(n.who), "approved_at": stamp(n.at, gitlabTime)}
	})}
}

func gitlabReviewers(c *call) (int, any) {
	states := c.pull.reviewerStates()
	return http.StatusOK, each(slices.Sorted(maps.Keys(states)), func(who string) object { return object{"user": gitlabUser(who), "state": states[who]} })
}

// reviewerStates shows only the last thing that each did: a review that just
// comments replaces a request for changes.
func (p *Pull) reviewerStates() map[string]string {
	words := map[change.Verdict]string{change.Approved: "approved", change.ChangesRequested: "requested_changes", "": "reviewed"}
	states := map[string]string{}
	for _, n := range p.lastBy(func(n *note) bool { return n.who != p.author && (n.verdict != "" || n.path != "") }) {
		if n.withdrawn {
			states[n.who] = "unreviewed"
		} else if n.dismissed.IsZero() {
			states[n.who] = words[n.verdict]
		}
	}
	for _, a := range p.unanswered() {
		states[a.who] = "unreviewed"
	}
	return states
}

func (f *Forge) gitlabChangeRequesters(id int) (int, any) {
	p := f.project(strconv.Itoa(id / 10000)).pull(id % 10000)
	wanting := slices.DeleteFunc(p.lastBy(func(n *note) bool { return n.verdict != "" }), func(n *note) bool {
		return n.verdict != change.ChangesRequested || n.withdrawn || !n.dismissed.IsZero()
	})
	nodes := each(wanting, func(n *note) object { return object{"username": n.who} })
	return http.StatusOK, object{"data": object{"mergeRequest": object{"changeRequesters": when(!p.project.Free, object{"nodes": nodes})}}}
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
func (p *Pull) gitlabNote(n *note) object {
	return object{
		"id": 2 * n.at.UnixMilli(), "body": n.body, "author": gitlabUser(n.who), "created_at": stamp(n.at, gitlabTime),
		"system": false, "resolvable": p.resolvable(n), "resolved": n.resolver != "", "resolved_by": when(n.resolver != "", gitlabUser(n.resolver)),
		"position": when(n.path != "", object{"position_type": "text", "new_path": n.path, "new_line": n.line}),
	}
}

func systemNote(who, body string, at time.Time) object {
	id := 2*at.UnixMilli() + 1
	note := object{"id": id, "body": body, "author": gitlabUser(who), "created_at": stamp(at, gitlabTime), "system": true}
	return object{"id": threadID(id), "individual_note": true, "notes": []object{note}}
}

// notedAt says when the background job wrote the system note of a verdict.
func (p *Pull) notedAt(n *note) (at time.Time, written bool) {
	if !n.late {
		return n.at, true
	}
	pushed := p.versions[len(p.versions)-1].at
	return pushed.Add(time.Millisecond), pushed.After(n.at)
}

func gitlabDiscussions(c *call) (int, any) {
	words := map[change.Verdict]string{change.Approved: "approved this merge request", change.ChangesRequested: "requested changes"}
	var discussions []object
	for _, n := range c.pull.notes {
		if n.thread == n.id && n.body != "" {
			thread := c.pull.notesThat(func(reply *note) bool { return reply.thread == n.id })
			discussions = append(discussions, object{"id": threadID(int64(n.id)), "individual_note": n.path == "" && len(thread) == 1, "notes": each(thread, c.pull.gitlabNote)})
		}
		if at, written := c.pull.notedAt(n); n.verdict != "" && written {
			discussions = append(discussions, systemNote(n.who, words[n.verdict], at))
		}
		if !n.dismissed.IsZero() {
			discussions = append(discussions, systemNote(Author, "removed review request for @"+n.who, n.dismissed))
		}
	}
	for _, v := range c.pull.versions[1:] {
		discussions = append(discussions, systemNote(Author, fmt.Sprintf("added 1 commit\n\n<ul><li>%.8s - %s</li></ul>", v.commit, v.subject), v.at))
	}
	for _, a := range c.pull.asked {
		discussions = append(discussions, systemNote(a.by, "requested review from @"+a.who, a.at))
	}
	if !c.pull.readied.IsZero() {
		discussions = append(discussions, systemNote(Author, "marked this merge request as **ready**", c.pull.readied))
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
	return http.StatusCreated, c.pull.gitlabNote(f.addNote(c.pull, reply))
}
