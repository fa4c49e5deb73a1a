package fake

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"docket/domain/change"
)

var gitlabCheckWords = map[change.CheckState]string{change.Pending: "running", change.Passed: "success", change.Failed: "failed"}

// gitlabPipeline returns the newest pipeline, which after a push is that of an earlier head.
func (c *call) gitlabPipeline(p *Pull) any {
	pipeline := object{"id": 1, "project_id": p.project.id, "web_url": c.root + "/" + p.project.name + "/-/pipelines/1", "created_at": stamp(p.piped, gitlabTime)}
	if p.queued {
		pipeline["sha"], pipeline["status"], pipeline["ref"] = strings.Repeat("7", 40), "running", fmt.Sprintf("refs/merge-requests/%d/train", p.number)
		return pipeline
	}
	for _, v := range slices.Backward(p.versions) {
		if checks := p.project.checks[v.commit]; len(checks) > 0 {
			pipeline["sha"], pipeline["status"], pipeline["ref"] = v.commit, gitlabCheckWords[worst(checks)], p.sourceBranch
			return pipeline
		}
	}
	return nil
}

func gitlabStatuses(c *call) (int, any) {
	return http.StatusOK, each(paged(c, gitlabPage, c.project.checks[c.PathValue("commit")]), func(check change.Check) object {
		return object{"id": number(check.Job), "name": check.Name, "status": gitlabCheckWords[check.State], "target_url": when(check.URL != "", check.URL), "description": check.Summary}
	})
}

// gitlabStartPipeline refuses a pipeline that would have no jobs.
func (f *Forge) gitlabStartPipeline(c *call) (int, any) {
	p := c.pull
	if !c.project.SkipsDrafts || p.draft {
		return http.StatusBadRequest, message(object{"base": []string{"The resulting pipeline would have been empty."}})
	}
	p.piped = f.now()
	c.project.checks[p.head()] = append(c.project.checks[p.head()], change.Check{Name: "test", State: change.Pending})
	return http.StatusOK, c.gitlabPipeline(p)
}

func gitlabBranch(c *call) (int, any) {
	name := c.PathValue("branch")
	if c.project.branches[name] == "" {
		return http.StatusNotFound, message("404 Branch Not Found")
	}
	return http.StatusOK, object{"name": name, "commit": object{"id": c.project.branches[name]}}
}
