package fake

import (
	"cmp"
	"net/http"
	"path"
	"strconv"
	"strings"
)

// ghVariables are those that only the gh program sends.
type ghVariables struct {
	Repo  string
	PR    int `json:"pr_number"`
	Input struct {
		RepositoryID, PullRequestID, Title, Body, BaseRefName, HeadRefName string
		Draft                                                              bool
	}
}

// ghQuery serves gh pr create and gh pr ready, and returns 0 for other operations.
func (f *Forge) ghQuery(c *call, in graphInput) (int, any) {
	v := in.Variables
	data := func(field string, value any) (int, any) { return http.StatusOK, object{"data": object{field: value}} }
	project := f.project(cmp.Or(v.Input.RepositoryID, v.Owner+"/"+cmp.Or(v.Repo, v.Name)))
	is := func(operation string) bool { return strings.Contains(in.Query, " "+operation+"(") }
	switch {
	case is("RepositoryInfo"):
		return data("repository", object{
			"id": strconv.Itoa(project.id), "name": path.Base(project.name), "owner": object{"login": path.Dir(project.name)},
			"viewerPermission": "WRITE", "defaultBranchRef": object{"name": "main"},
		})
	case is("__type"):
		return http.StatusOK, object{"data": object{}} // No optional feature.
	case is("PullRequestForBranch"):
		return data("repository", object{"pullRequests": object{"nodes": []object{}}})
	case is("PullRequestByNumber"):
		p := project.pull(v.PR)
		return data("repository", object{"pullRequest": object{"id": nodeID(p), "number": p.number, "state": strings.ToUpper(string(p.state)), "isDraft": p.draft}})
	case is("PullRequestCreate"):
		p := f.open(&Pull{
			project: project, source: project, author: c.who, title: v.Input.Title, body: v.Input.Body,
			sourceBranch: v.Input.HeadRefName, targetBranch: v.Input.BaseRefName, draft: v.Input.Draft,
		})
		return data("createPullRequest", object{"pullRequest": object{"id": nodeID(p), "url": c.githubURL(p)}})
	case is("PullRequestReadyForReview"):
		f.setDraft(f.node(v.Input.PullRequestID), false)
		return data("markPullRequestReadyForReview", object{"pullRequest": object{"id": v.Input.PullRequestID}})
	}
	return 0, nil
}
