package fake

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"docket/domain/change"
)

// gerritLimit is the most changes in one reply, as the queryLimit capability sets it.
const gerritLimit = 40

func gerritJSON(value any) (int, any) { return http.StatusOK, ")]}'\n" + encode(value) + "\n" }

func (f *Forge) routeGerrit() {
	f.route("GET /config/server/version", func(*call) (int, any) { return gerritJSON("3.12.0") })
	// Without the prefix a caller is anonymous whatever it sends, and every project is private.
	f.route("GET /changes/{$}", func(*call) (int, any) { return gerritJSON([]object{}) })
	f.route("GET /a/changes/{$}", f.gerritQuery)
}

// gerritQuery understands queries of the form "change:1 OR change:2".
func (f *Forge) gerritQuery(c *call) (int, any) {
	if user, _, _ := c.BasicAuth(); c.who == "" || user != c.who {
		return http.StatusUnauthorized, "Unauthorized"
	}
	found := []object{}
	for term := range strings.SplitSeq(c.query("q"), " OR ") {
		wanted, ok := strings.CutPrefix(term, "change:")
		if !ok {
			return http.StatusBadRequest, "Unsupported query: " + term
		}
		for _, project := range f.projects {
			if p := project.pull(number(wanted)); p != nil {
				found = append(found, c.gerritChange(p))
			}
		}
	}
	found = found[min(number(c.query("S")), len(found)):]
	if len(found) > gerritLimit {
		found = found[:gerritLimit]
		found[gerritLimit-1]["_more_changes"] = true
	}
	return gerritJSON(found)
}

func (c *call) gerritChange(p *Pull) object {
	info := object{
		"id": fmt.Sprintf("%s~%d", url.PathEscape(p.project.name), p.number), "project": p.project.name, "_number": p.number,
		"branch": p.targetBranch, "subject": p.title, "created": stamp(p.created, "2006-01-02 15:04:05.000000000"),
		"status":    map[change.State]string{change.Open: "NEW", change.Merged: "MERGED", change.Closed: "ABANDONED"}[p.state],
		"submitted": when(p.state == change.Merged, stamp(p.ended, "2006-01-02 15:04:05.000000000")),
	}
	if p.draft {
		info["work_in_progress"] = true
	}
	if slices.Contains(c.URL.Query()["o"], "CURRENT_REVISION") {
		info["current_revision"] = p.head()
	}
	return info
}
