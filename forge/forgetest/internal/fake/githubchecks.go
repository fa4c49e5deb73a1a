package fake

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"docket/domain/change"
)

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
		run := githubJob(check)
		run["output"], run["check_suite"] = object{"summary": check.Summary}, object{"id": 1}
		if strings.HasSuffix(check.Name, " app") {
			run["check_suite"] = object{"id": 1000}
		}
		return run
	})}
}

func githubJob(check change.Check) object {
	job := object{"id": number(check.Job), "name": check.Name, "html_url": check.URL, "status": "in_progress", "conclusion": nil}
	if check.State != change.Pending {
		job["status"], job["conclusion"] = "completed", githubCheckWords[check.State]
	}
	return job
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

// Workflow is a run of GitHub Actions that has no jobs.
type Workflow struct{ Name, Status, Conclusion string }

// githubRuns lists the run that holds a commit's check runs, and those without any.
func githubRuns(c *call) (int, any) {
	commit := c.query("head_sha")
	c.SetPathValue("commit", commit)
	runs := []object{}
	if jobs := c.githubJobChecks(); len(jobs) > 0 {
		runs = append(runs, githubJob(change.Check{Name: "CI", State: worst(jobs)}))
		maps.Copy(runs[0], object{"id": runID(commit), "check_suite_id": 1, "workflow_id": 1, "event": "pull_request"})
	}
	for i, w := range c.project.Workflows[commit] {
		runs = append(runs, object{
			"id": i + 1, "check_suite_id": i + 2, "workflow_id": i + 2, "event": "pull_request",
			"name": w.Name, "status": w.Status, "conclusion": when(w.Conclusion != "", w.Conclusion),
		})
	}
	return http.StatusOK, object{"total_count": len(runs), "workflow_runs": paged(c, githubPage, runs)}
}

func runID(commit string) int64 {
	id, _ := strconv.ParseInt("1"+commit[:10], 16, 64)
	return id
}

func githubJobs(c *call) (int, any) {
	jobs := c.githubRunJobs()
	return http.StatusOK, object{"total_count": len(jobs), "jobs": each(paged(c, githubPage, jobs), githubJob)}
}

// githubRunJobs lacks the check runs of other apps, whose names here end in " app".
func (c *call) githubRunJobs() (jobs []change.Check) {
	for commit := range c.project.checks {
		if strconv.FormatInt(runID(commit), 10) == c.PathValue("run") {
			c.SetPathValue("commit", commit)
			jobs = c.githubJobChecks()
		}
	}
	return jobs
}

func (c *call) githubJobChecks() []change.Check {
	return slices.DeleteFunc(c.githubChecks(false), func(check change.Check) bool { return strings.HasSuffix(check.Name, " app") })
}

func githubBranch(c *call) (int, any) {
	name := c.PathValue("branch")
	if c.project.branches[name] == "" {
		return http.StatusNotFound, message("Branch not found")
	}
	required := object{"enforcement_level": "off", "contexts": []string{}}
	if rules := c.project.rules[name]; !rules.Ruleset && len(rules.Checks) > 0 {
		required = object{"enforcement_level": "everyone", "contexts": rules.Checks}
	}
	return http.StatusOK, object{"name": name, "commit": object{"sha": c.project.branches[name]}, "protection": object{"required_status_checks": required}}
}

func githubRules(c *call) (int, any) {
	rules := c.project.rules[c.PathValue("branch")]
	if !rules.Ruleset {
		return http.StatusOK, []object{}
	}
	return http.StatusOK, []object{
		{"type": "a_rule_of_the_future"},
		{"type": "pull_request", "parameters": object{"required_approving_review_count": rules.Approvals, "required_review_thread_resolution": rules.ResolvedThreads}},
		{"type": "required_status_checks", "parameters": object{"required_status_checks": each(rules.Checks, func(name string) object { return object{"context": name} })}},
	}
}
