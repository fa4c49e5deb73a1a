package fake

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/domain/change"
)

const (
	githubPage  = 30
	githubQuota = 5000
)

func (f *Forge) routeGitHub() {
	f.route("GET /api/v3/meta", func(*call) (int, any) { return http.StatusOK, object{"verifiable_password_authentication": false} })
	f.route("GET /api/v3/user", f.loggedIn(githubSelf))
	f.route("POST /api/graphql", f.loggedIn(f.graphQL))
	for pattern, handle := range map[string]handler{
		"GET ":                                          func(c *call) (int, any) { return http.StatusOK, c.githubRepo(c.project) },
		"GET /collaborators/{who}/permission":           githubPermission,
		"GET /pulls":                                    githubList,
		"POST /pulls":                                   f.githubCreate,
		"GET /pulls/{number}":                           func(c *call) (int, any) { return http.StatusOK, c.githubPull(c.pull) },
		"PATCH /pulls/{number}":                         githubEdit,
		"PUT /pulls/{number}/merge":                     f.githubMerge,
		"GET /pulls/{number}/reviews":                   githubReviews,
		"GET /pulls/{number}/comments":                  githubLineComments,
		"POST /pulls/{number}/comments/{first}/replies": f.githubReply,
		"GET /issues/{number}/comments":                 githubComments,
		"POST /issues/{number}/comments":                f.githubComment,
		"GET /commits/{commit}/check-runs":              githubCheckRuns,
		"GET /commits/{commit}/status":                  githubStatus,
		"GET /commits/{commit}/pulls":                   func(c *call) (int, any) { return http.StatusOK, each(f.holding(c), c.githubListed) },
		"GET /issues/{number}/events":                   githubEvents,
		"GET /actions/runs":                             githubRuns,
		"GET /actions/runs/{run}/jobs":                  githubJobs,
		"POST /actions/runs/{run}/rerun-failed-jobs":    githubRerun,
		"GET /actions/jobs/{job}":                       withJob(githubSteps),
		"GET /actions/jobs/{job}/logs":                  withJob(jobLog),
		"GET /check-runs/{job}/annotations":             withJob(githubAnnotations),
		"POST /pulls/{number}/requested_reviewers":      f.githubAsk,
		"POST /issues/{number}/labels":                  githubLabel,
		"GET /branches/{branch...}":                     githubBranch,
		"GET /rules/branches/{branch...}":               githubRules,
	} {
		f.route(strings.Replace(pattern, " ", " /api/v3/repos/{owner}/{repo}", 1), f.inGitHubRepo(handle))
		f.route(strings.Replace(pattern, " ", " /api/v3/repositories/{id}", 1), f.inGitHubRepo(handle))
	}
}

// unchanged gives a reply its ETag and quota, and reports whether the caller has it already.
func (f *Forge) unchanged(c *call, status int, body string) bool {
	etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256([]byte(body)))
	cacheable := c.Method == http.MethodGet && status == http.StatusOK
	if cacheable {
		c.header.Set("ETag", etag)
	}
	same := cacheable && c.Header.Get("If-None-Match") == etag
	if !same {
		f.spent++
	}
	c.header.Set("X-RateLimit-Limit", strconv.Itoa(githubQuota))
	c.header.Set("X-RateLimit-Remaining", strconv.Itoa(githubQuota-f.spent%githubQuota))
	c.header.Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
	return same
}

func (f *Forge) inGitHubRepo(next handler) handler {
	return func(c *call) (int, any) {
		name := cmp.Or(c.PathValue("id"), c.PathValue("owner")+"/"+c.PathValue("repo"))
		c.project = f.project(name)
		if c.project == nil || c.stranger() {
			return http.StatusNotFound, message("Not Found")
		}
		if slices.Contains(c.project.former, name) {
			c.header.Set("Location", c.root+strings.Replace(c.URL.RequestURI(), "repos/"+name, fmt.Sprint("repositories/", c.project.id), 1))
			if c.Method == http.MethodGet {
				return http.StatusMovedPermanently, message("Moved Permanently")
			}
			return http.StatusTemporaryRedirect, message("Moved Permanently")
		}
		if slices.ContainsFunc(c.project.Denied, func(part string) bool { return strings.Contains(c.URL.Path, part) }) {
			return http.StatusForbidden, message("Resource not accessible by personal access token")
		}
		c.pull = c.project.pull(number(c.PathValue("number")))
		if c.pull == nil && c.PathValue("number") != "" {
			return http.StatusNotFound, message("Not Found")
		}
		return f.loggedIn(next)(c)
	}
}

func githubUser(who string) object {
	if app, ok := map[string]string{Bot: Bot, Copilot: "copilot-pull-request-reviewer"}[who]; ok {
		return object{"id": accountID(who), "login": app + "[bot]", "type": "Bot"}
	}
	return object{"id": accountID(who), "login": who, "type": "User"}
}

func githubSelf(c *call) (int, any) {
	if c.who == Bot {
		return http.StatusForbidden, message("Resource not accessible by integration")
	}
	return http.StatusOK, githubUser(c.who)
}

func (c *call) githubRepo(p *Project) object {
	repo := object{
		"id": p.id, "name": path.Base(p.name), "full_name": p.name, "owner": githubUser(path.Dir(p.name)),
		"private": true, "fork": p.parent != nil, "default_branch": "main", "html_url": c.root + "/" + p.name,
	}
	if p.parent != nil && c.pull == nil && !strings.HasSuffix(c.URL.Path, "/pulls") {
		repo["parent"] = c.githubRepo(p.parent)
	}
	return repo
}

func githubPermission(c *call) (int, any) {
	who := c.PathValue("who")
	switch {
	case !canWrite(c.who):
		return http.StatusForbidden, message("Must have push access to view collaborator permission.")
	case accountID(who) == 0:
		return http.StatusNotFound, message(who + " is not a user")
	case canWrite(who):
		return http.StatusOK, object{"permission": "write", "role_name": "write", "user": githubUser(who)}
	}
	return http.StatusOK, object{"permission": "read", "role_name": "read", "user": githubUser(who)}
}

func (c *call) githubURL(p *Pull) string {
	return fmt.Sprintf("%s/%s/pull/%d", c.root, p.project.name, p.number)
}

func nodeID(p *Pull) string { return fmt.Sprintf("PR_%d_%d", p.project.id, p.number) }

func githubState(p *Pull) string {
	if p.state == change.Open {
		return "open"
	}
	return "closed"
}

// githubListed is a request as lists show it. An open one has a trial merge commit.
func (c *call) githubListed(p *Pull) object {
	users, teams := []object{}, []object{}
	for _, a := range p.unanswered() {
		if a.team() {
			teams = append(teams, object{"slug": a.who})
		} else {
			users = append(users, githubUser(a.who))
		}
	}
	return object{
		"requested_reviewers": users, "requested_teams": teams, "labels": each(p.labels, func(name string) object { return object{"name": name} }),
		"number": p.number, "node_id": nodeID(p), "html_url": c.githubURL(p), "state": githubState(p), "draft": p.draft,
		"title": p.title, "body": when(p.body != "", p.body), "user": githubUser(p.author),
		"created_at": stamp(p.created, time.RFC3339), "closed_at": stamp(p.ended, time.RFC3339),
		"merged_at": when(p.state == change.Merged, stamp(p.ended, time.RFC3339)), "merge_commit_sha": cmp.Or(p.mergeCommit, strings.Repeat("7", 40)),
		"head": object{"ref": p.sourceBranch, "sha": p.head(), "repo": c.githubRepo(p.source)},
		"base": object{"ref": p.targetBranch, "sha": p.project.branches[p.targetBranch], "repo": c.githubRepo(p.project)},
	}
}

func (c *call) githubPull(p *Pull) object {
	pull, status := c.githubListed(p), githubMergeState(p)
	pull["merged"], pull["mergeable"], pull["mergeable_state"] = p.state == change.Merged, when(status != "unknown", status != "dirty"), status
	return pull
}

func githubMergeState(p *Pull) string {
	switch {
	case p.Status != "":
		return p.Status
	case p.state != change.Open:
		return "unknown"
	case p.conflicts():
		return "dirty"
	case p.behind():
		return "behind"
	case p.approvalsLeft() > 0, p.lacksCheck(), p.mustResolve():
		return "blocked"
	case slices.ContainsFunc(p.project.checks[p.head()], func(c change.Check) bool { return c.State != change.Passed }):
		return "unstable"
	}
	return "clean"
}

func githubList(c *call) (int, any) {
	owner, branch, byHead := strings.Cut(c.query("head"), ":")
	state := cmp.Or(c.query("state"), "open")
	pulls := c.project.newestFirst(func(p *Pull) bool {
		return (state == "all" || state == githubState(p)) && cmp.Or(c.query("base"), p.targetBranch) == p.targetBranch &&
			(!byHead || strings.EqualFold(owner, path.Dir(p.source.name)) && branch == p.sourceBranch)
	})
	return http.StatusOK, each(paged(c, githubPage, pulls), c.githubListed)
}

func githubInvalid(detail object) (int, any) {
	detail["resource"] = "PullRequest"
	return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{detail}}
}

func (f *Forge) githubCreate(c *call) (int, any) {
	in := input[struct {
		Title, Body, Head, Base string
		HeadRepo                string `json:"head_repo"`
		Draft                   bool
	}](c)
	p := &Pull{project: c.project, source: c.project, author: c.who, title: in.Title, body: in.Body, sourceBranch: in.Head, targetBranch: in.Base, draft: in.Draft}
	if owner, branch, ok := strings.Cut(in.Head, ":"); ok {
		p.source, p.sourceBranch = f.project(cmp.Or(in.HeadRepo, owner+"/"+path.Base(c.project.name))), branch
	}
	switch {
	case !p.hasBranches():
		return githubInvalid(object{"field": "head", "code": "invalid"})
	case p.duplicate() != nil:
		return githubInvalid(object{"code": "custom", "message": "A pull request already exists for " + in.Head + "."})
	case p.source.branches[p.sourceBranch] == c.project.branches[in.Base]:
		return githubInvalid(object{"code": "custom", "message": "No commits between " + in.Base + " and " + in.Head})
	case in.Draft && c.project.NoDrafts:
		return http.StatusUnprocessableEntity, message("Draft pull requests are not supported in this repository.")
	}
	return http.StatusCreated, c.githubPull(f.open(p))
}

func githubEdit(c *call) (int, any) {
	in := input[struct{ Title, Body, Base *string }](c)
	if in.Base != nil && (c.project.branches[*in.Base] == "" || c.pull.state != change.Open) {
		return githubInvalid(object{"field": "base", "code": "invalid", "message": "Proposed base branch '" + *in.Base + "' was not found"})
	}
	c.pull.targetBranch = *cmp.Or(in.Base, &c.pull.targetBranch)
	c.pull.title, c.pull.body = *cmp.Or(in.Title, &c.pull.title), *cmp.Or(in.Body, &c.pull.body)
	return http.StatusOK, c.githubPull(c.pull)
}

func (f *Forge) githubMerge(c *call) (int, any) {
	in, p := input[struct {
		SHA    string
		Method change.MergeMethod `json:"merge_method"`
	}](c), c.pull
	switch {
	case !canWrite(c.who):
		return http.StatusNotFound, message("Not Found")
	case in.SHA != "" && in.SHA != p.head():
		return http.StatusConflict, message("Head branch was modified. Review and try the merge again.")
	case p.draft:
		return http.StatusMethodNotAllowed, message("Pull Request is still a draft")
	case c.project.MergeQueue:
		return http.StatusMethodNotAllowed, message("Changes must be made through the merge queue")
	case !slices.Contains([]string{"clean", "unstable", "has_hooks"}, githubMergeState(p)):
		return http.StatusMethodNotAllowed, message("Pull Request is not mergeable")
	}
	f.merge(p, cmp.Or(in.Method, change.MethodMerge))
	return http.StatusOK, object{"sha": p.mergeCommit, "merged": true, "message": "Pull Request successfully merged"}
}
