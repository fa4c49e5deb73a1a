package fake

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"docket/domain/change"
)

const (
	gitlabPage = 20
	gitlabTime = "2006-01-02T15:04:05.000Z"
)

func (f *Forge) routeGitLab() {
	f.route("GET /api/v4/version", f.loggedIn(func(*call) (int, any) { return http.StatusOK, object{"version": "18.0.0", "revision": "fake"} }))
	f.route("GET /api/v4/user", f.loggedIn(func(c *call) (int, any) { return http.StatusOK, gitlabUser(c.who) }))
	f.route("GET /api/v4/users/{user}", f.loggedIn(gitlabProfile))
	f.route("POST /api/graphql", f.loggedIn(f.gitlabGraphQL))
	f.route("GET /api/v4/users", f.loggedIn(gitlabUsers))
	const request = "/merge_requests/{number}"
	for pattern, handle := range map[string]handler{
		"GET ":                                                     func(c *call) (int, any) { return http.StatusOK, c.gitlabProject(c.project) },
		"GET /members/all/{user}":                                  gitlabMember,
		"GET /repository/branches/{branch}":                        gitlabBranch,
		"GET /repository/commits/{commit}/statuses":                gitlabStatuses,
		"GET /repository/commits/{commit}/merge_requests":          func(c *call) (int, any) { return http.StatusOK, each(f.holding(c), c.gitlabListed) },
		"POST " + request + "/pipelines":                           f.gitlabStartPipeline,
		"GET /jobs/{job}":                                          withJob(gitlabJob),
		"GET /jobs/{job}/trace":                                    withJob(jobLog),
		"POST /jobs/{job}/retry":                                   withJob(gitlabRetry),
		"PUT " + request + "/discussions/{thread}":                 gitlabResolve,
		"GET /merge_requests":                                      gitlabList,
		"POST /merge_requests":                                     f.gitlabCreate,
		"GET " + request:                                           func(c *call) (int, any) { return http.StatusOK, c.gitlabRequest(c.pull) },
		"PUT " + request:                                           f.gitlabEdit,
		"PUT " + request + "/merge":                                f.gitlabMerge,
		"POST /merge_trains" + request:                             f.gitlabMerge,
		"POST " + request + "/cancel_merge_when_pipeline_succeeds": gitlabDequeue,
		"GET " + request + "/approvals":                            gitlabApprovals,
		"GET " + request + "/reviewers":                            gitlabReviewers,
		"GET " + request + "/versions":                             gitlabVersions,
		"GET " + request + "/discussions":                          gitlabDiscussions,
		"POST " + request + "/notes":                               f.gitlabComment,
		"POST " + request + "/discussions/{thread}/notes":          f.gitlabComment,
	} {
		f.route(strings.Replace(pattern, " ", " /api/v4/projects/{project}", 1), f.inGitLabProject(handle))
	}
}

func (f *Forge) inGitLabProject(next handler) handler {
	return func(c *call) (int, any) {
		name := c.PathValue("project")
		c.project = f.project(name)
		if c.project == nil || c.stranger() {
			return http.StatusNotFound, message("404 Project Not Found")
		}
		if slices.Contains(c.project.former, name) {
			if c.Method != http.MethodGet {
				return http.StatusMethodNotAllowed, message("Non GET methods are not allowed for moved projects")
			}
			before, after, _ := strings.Cut(c.URL.RequestURI(), "/projects/")
			rest := after[strings.IndexAny(after+"/", "/?"):]
			c.header.Set("Location", fmt.Sprintf("http://%s%s/projects/%d%s", c.Host, before, c.project.id, rest))
			return http.StatusMovedPermanently, "This resource has been moved permanently"
		}
		c.pull = c.project.pull(number(c.PathValue("number")))
		if c.pull == nil && c.PathValue("number") != "" {
			return http.StatusNotFound, message("404 Not found")
		}
		return f.loggedIn(next)(c)
	}
}

func gitlabUser(who string) object {
	return object{"id": accountID(who), "username": who, "name": who, "state": "active"}
}

// gitlabProfile is the only place that says whether an account is a bot.
func gitlabProfile(c *call) (int, any) {
	id := number(c.PathValue("user"))
	if id < 1 || id > len(accounts) {
		return http.StatusNotFound, message("404 User Not Found")
	}
	profile := gitlabUser(accounts[id-1])
	profile["bot"] = accounts[id-1] == Bot
	return http.StatusOK, profile
}

func (c *call) gitlabProject(p *Project) object {
	project := object{
		"id": p.id, "path": path.Base(p.name), "path_with_namespace": p.name, "default_branch": "main", "web_url": c.root + "/" + p.name,
		"http_url_to_repo": c.root + "/" + p.name + ".git", "squash_option": cmp.Or(p.Squash, "default_off"),
		"merge_requests_access_level": "enabled", "merge_requests_enabled": true, "merge_method": "merge", "merge_trains_enabled": p.MergeQueue,
	}
	if p.parent != nil {
		project["forked_from_project"] = c.gitlabProject(p.parent)
	}
	return project
}

func gitlabMember(c *call) (int, any) {
	for _, who := range accounts {
		if accountID(who) == number(c.PathValue("user")) {
			member := gitlabUser(who)
			member["access_level"] = 20
			if canWrite(who) {
				member["access_level"] = 30
			}
			return http.StatusOK, member
		}
	}
	return http.StatusNotFound, message("404 Not found")
}

func gitlabState(p *Pull) string {
	if p.Locked {
		return "locked"
	} else if p.state == change.Open {
		return "opened"
	}
	return string(p.state)
}

// gitlabListed is a request as lists show it: with no pipeline and no fresh merge status.
func (c *call) gitlabListed(p *Pull) object {
	title := p.title
	if p.draft {
		title = "Draft: " + title
	}
	return object{
		"id": p.project.id*10000 + p.number, "iid": p.number, "project_id": p.project.id, "title": title, "description": p.body,
		"state": gitlabState(p), "draft": p.draft, "author": gitlabUser(p.author), "sha": p.head(),
		"source_project_id": p.source.id, "source_branch": p.sourceBranch, "target_project_id": p.project.id, "target_branch": p.targetBranch,
		"merge_commit_sha": when(p.state == change.Merged, p.mergeCommit), "squash": p.Squash, "labels": append([]string{}, p.labels...),
		"merge_when_pipeline_succeeds": p.queued, "force_remove_source_branch": p.removeSource, "detailed_merge_status": "unchecked", "created_at": stamp(p.created, gitlabTime),
		"merged_at": when(p.state == change.Merged, stamp(p.ended, gitlabTime)), "closed_at": when(p.state == change.Closed, stamp(p.ended, gitlabTime)),
		"web_url":    fmt.Sprintf("%s/%s/-/merge_requests/%d", c.root, p.project.name, p.number),
		"references": object{"full": fmt.Sprintf("%s!%d", p.project.name, p.number)},
	}
}

func (c *call) gitlabRequest(p *Pull) object {
	request := c.gitlabListed(p)
	request["detailed_merge_status"], request["has_conflicts"] = gitlabMergeStatus(p), p.state == change.Open && p.conflicts()
	request["blocking_discussions_resolved"], request["reviewers"] = !p.mustResolve(), each(slices.Sorted(maps.Keys(p.reviewerStates())), gitlabUser)
	request["head_pipeline"], request["user"] = c.gitlabPipeline(p), object{"can_merge": canWrite(c.who)}
	return request
}

func gitlabMergeStatus(p *Pull) string {
	switch {
	case p.Status != "":
		return p.Status
	case gitlabState(p) != "opened":
		return "not_open"
	case p.draft:
		return "draft_status"
	case p.conflicts():
		return "conflict"
	case p.behind():
		return "need_rebase"
	case p.approvalsLeft() > 0:
		return "not_approved"
	case p.mustResolve():
		return "discussions_not_resolved"
	case p.lacksCheck():
		return "ci_must_pass"
	}
	return "mergeable"
}

func gitlabList(c *call) (int, any) {
	query := c.URL.Query()
	allows := func(name, value string) bool { return !query.Has(name) || slices.Contains(query[name], value) }
	pulls := c.project.newestFirst(func(p *Pull) bool {
		return allows("iids[]", strconv.Itoa(p.number)) && allows("source_branch", p.sourceBranch) && allows("target_branch", p.targetBranch) &&
			(query.Get("state") == "all" || allows("state", gitlabState(p)))
	})
	return http.StatusOK, each(paged(c, gitlabPage, pulls), c.gitlabListed)
}

func (f *Forge) setGitLabTitle(p *Pull, title string) {
	title, draft := strings.CutPrefix(title, "Draft: ")
	p.title = title
	f.setDraft(p, draft)
}

// quickActions obeys the lines of text that close or merge, and returns the rest.
func (f *Forge) quickActions(p *Pull, text string) string {
	var kept strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "")) {
		switch strings.ToLower(strings.TrimRight(line, " \n")) {
		case "/close":
			f.end(p, change.Closed)
		case "/merge":
			f.merge(p, change.MethodMerge)
		default:
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func (f *Forge) gitlabCreate(c *call) (int, any) {
	in := input[struct {
		Title, Description string
		Source             string `json:"source_branch"`
		Target             string `json:"target_branch"`
		TargetProject      int    `json:"target_project_id"`
		RemoveSource       bool   `json:"remove_source_branch"`
	}](c)
	target := f.project(strconv.Itoa(cmp.Or(in.TargetProject, c.project.id)))
	p := &Pull{project: target, source: c.project, author: c.who, sourceBranch: in.Source, targetBranch: in.Target, removeSource: in.RemoveSource}
	if target == nil || !p.hasBranches() {
		return http.StatusBadRequest, message(object{"source_branch": []string{"does not exist"}})
	}
	if other := p.duplicate(); other != nil {
		return http.StatusConflict, message([]string{fmt.Sprintf("Another open merge request already exists for this source branch: !%d", other.number)})
	}
	f.setGitLabTitle(p, in.Title)
	p.body = f.quickActions(f.open(p), in.Description)
	return http.StatusCreated, c.gitlabRequest(p)
}

func (f *Forge) gitlabEdit(c *call) (int, any) {
	in := input[struct {
		Title, Description *string
		Target             *string `json:"target_branch"`
		Squash             *bool
		Reviewers          *[]int `json:"reviewer_ids"`
		Labels             string `json:"add_labels"`
	}](c)
	if in.Target != nil && c.project.branches[*in.Target] == "" {
		return http.StatusBadRequest, message(object{"target_branch": []string{"does not exist"}})
	}
	c.pull.targetBranch, c.pull.Squash = *cmp.Or(in.Target, &c.pull.targetBranch), *cmp.Or(in.Squash, &c.pull.Squash)
	c.pull.addLabels(strings.Split(in.Labels, ","))
	if in.Reviewers != nil {
		f.setReviewers(c, *in.Reviewers)
	}
	if in.Title != nil {
		f.setGitLabTitle(c.pull, *in.Title)
	}
	if in.Description != nil {
		c.pull.body = f.quickActions(c.pull, *in.Description)
	}
	return http.StatusOK, c.gitlabRequest(c.pull)
}

// gitlabMerge merges, or for a POST joins the merge train. It ignores a squash that is false.
func (f *Forge) gitlabMerge(c *call) (int, any) {
	in, p := input[struct {
		SHA    string
		Squash bool
	}](c), c.pull
	method := map[bool]change.MergeMethod{true: change.MethodSquash, false: change.MethodMerge}[in.Squash || p.Squash || c.project.Squash == "always"]
	if p.Rechecks {
		p.Status, p.Rechecks = "checking", false
	}
	switch {
	case !canWrite(c.who):
		return http.StatusUnauthorized, message("401 Unauthorized")
	case gitlabMergeStatus(p) != "mergeable":
		return http.StatusMethodNotAllowed, message("405 Method Not Allowed")
	case in.SHA != "" && in.SHA != p.head():
		return http.StatusConflict, message("SHA does not match HEAD of source branch: " + p.head())
	case c.Method == http.MethodPost:
		p.queued = true
		return http.StatusCreated, []object{{"id": 1, "status": "idle"}}
	}
	f.merge(p, method)
	return http.StatusOK, c.gitlabRequest(p)
}

func gitlabDequeue(c *call) (int, any) {
	status := map[bool]string{true: "success", false: "error"}[c.pull.queued]
	c.pull.queued = false
	return http.StatusCreated, object{"status": status}
}
