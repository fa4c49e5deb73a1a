package fake

import (
	"net/http"
	"slices"
	"strconv"

	"docket/domain/change"
)

// Job is one attempt of a job of the forge's own CI.
type Job struct {
	change.Check
	// Step is the one that failed, or on GitLab the stage.
	Step        string
	Annotations []change.Annotation
	// LogURL is where the forge redirects a call for the log.
	LogURL string

	commit string
}

// SetJob replaces a commit's check of the same name.
func (f *Forge) SetJob(project, commit string, job Job) {
	f.EditProject(project, func(p *Project) { p.report(commit, job) })
}

func (p *Project) report(commit string, job Job) {
	job.commit, job.Job = commit, strconv.Itoa(len(p.jobs)+1)
	p.jobs = append(p.jobs, job)
	p.checks[commit] = append(slices.DeleteFunc(p.checks[commit], func(c change.Check) bool { return c.Name == job.Name }), job.Check)
}

// withJob finds the job that the call names.
func withJob(handle func(*call, Job) (int, any)) handler {
	return func(c *call) (int, any) {
		if id := number(c.PathValue("job")); id > 0 && id <= len(c.project.jobs) {
			return handle(c, c.project.jobs[id-1])
		}
		return http.StatusNotFound, message("Not Found")
	}
}

func jobLog(c *call, job Job) (int, any) {
	if job.LogURL == "" {
		return http.StatusNotFound, message("Not Found")
	}
	c.header.Set("Location", job.LogURL)
	return http.StatusFound, ""
}

func githubSteps(_ *call, job Job) (int, any) {
	reply := githubJob(job.Check)
	if job.Step != "" {
		reply["steps"] = []object{
			githubJob(change.Check{Name: "Set up job", State: change.Passed}), githubJob(change.Check{Name: job.Step, State: job.State}),
			{"name": "Upload", "status": "completed", "conclusion": "skipped"},
		}
	}
	return http.StatusOK, reply
}

func githubAnnotations(c *call, job Job) (int, any) {
	return http.StatusOK, each(paged(c, githubPage, job.Annotations), func(a change.Annotation) object {
		return object{"path": a.Path, "start_line": a.Line, "annotation_level": when(a.Level != "", a.Level), "title": nil, "message": a.Message}
	})
}

func githubRerun(c *call) (int, any) {
	jobs := c.githubRunJobs()
	if slices.ContainsFunc(jobs, func(job change.Check) bool { return job.State == change.Pending }) {
		return http.StatusForbidden, message("This workflow is already running")
	}
	for _, job := range jobs {
		if job.State == change.Failed {
			c.project.report(c.PathValue("commit"), Job{Check: change.Check{Name: job.Name, State: change.Pending}})
		}
	}
	return http.StatusCreated, object{}
}

func gitlabJob(_ *call, job Job) (int, any) {
	return http.StatusOK, object{"id": number(job.Job), "name": job.Name, "stage": job.Step, "status": gitlabCheckWords[job.State], "failure_reason": when(job.State == change.Failed, "script_failure")}
}

func gitlabRetry(c *call, job Job) (int, any) {
	if job.State == change.Pending || !slices.Contains(c.project.checks[job.commit], job.Check) {
		return http.StatusForbidden, message("403 Forbidden - Job is not retryable")
	}
	c.project.report(job.commit, Job{Check: change.Check{Name: job.Name, State: change.Pending}})
	return http.StatusCreated, object{"id": len(c.project.jobs)}
}
