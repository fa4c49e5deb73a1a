package fake

import (
	"net/http"
	"path"
	"slices"
)

func (p *Pull) addLabels(labels []string) {
	for _, label := range labels {
		if label != "" && !slices.Contains(p.labels, label) {
			p.labels = append(p.labels, label)
		}
	}
}

func githubLabel(c *call) (int, any) {
	c.pull.addLabels(input[[]string](c))
	return http.StatusOK, each(c.pull.labels, func(name string) object { return object{"name": name} })
}

func (f *Forge) githubAsk(c *call) (int, any) {
	in := input[struct {
		Reviewers []string
		Teams     []string `json:"team_reviewers"`
	}](c)
	if slices.Contains(in.Reviewers, c.pull.author) {
		return http.StatusUnprocessableEntity, message("Review cannot be requested from pull request author.")
	} else if slices.ContainsFunc(in.Reviewers, func(who string) bool { return accountID(who) == 0 }) {
		return http.StatusUnprocessableEntity, message("Reviews may only be requested from collaborators.")
	}
	for _, who := range append(in.Reviewers, in.Teams...) {
		f.ask(c.pull, ask{by: c.who, who: who})
	}
	return http.StatusCreated, c.githubListed(c.pull)
}

func gitlabUsers(c *call) (int, any) {
	if who := c.query("username"); accountID(who) != 0 {
		return http.StatusOK, []object{gitlabUser(who)}
	}
	return http.StatusOK, []object{}
}

// setReviewers asks those who are new, and drops the requests of those left out.
func (f *Forge) setReviewers(c *call, ids []int) {
	p, present := c.pull, c.pull.reviewerStates()
	p.asked = slices.DeleteFunc(p.asked, func(a ask) bool { return !slices.Contains(ids, accountID(a.who)) })
	for _, id := range ids {
		if who := accounts[id-1]; present[who] == "" {
			f.ask(p, ask{by: c.who, who: who})
		}
	}
}

func (f *Forge) gitlabGraphQL(c *call) (int, any) {
	in := input[struct {
		Variables struct{ ID, Path, IID, User string }
	}](c).Variables
	if in.User == "" {
		return f.gitlabChangeRequesters(number(path.Base(in.ID)))
	}
	p, who, failures := f.project(in.Path).pull(number(in.IID)), accounts[number(path.Base(in.User))-1], []string{}
	if p.reviewerStates()[who] == "" {
		failures = append(failures, "Reviewer not found")
	} else {
		f.ask(p, ask{by: c.who, who: who})
	}
	return http.StatusOK, object{"data": object{"mergeRequestReviewerRereview": object{"errors": failures}}}
}

func gitlabResolve(c *call) (int, any) {
	for _, n := range c.pull.notesThat(c.pull.resolvable) {
		if threadID(int64(n.id)) == c.PathValue("thread") {
			c.pull.resolve(n.id, c.who)
			return http.StatusOK, object{"id": c.PathValue("thread")}
		}
	}
	return http.StatusNotFound, message("404 Discussion Not Found")
}
