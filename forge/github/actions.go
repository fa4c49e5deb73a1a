package github

import (
	"cmp"
	"context"
	"slices"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// workflow is one run of a workflow of Actions.
type workflow struct {
	run
	id int64
	// trigger names the workflow and the event that started it.
	trigger string
}

func workflowRuns(list *api.WorkflowRuns) (workflows []workflow, _ error) {
	if list.WorkflowRuns == nil {
		return nil, wire.ErrIncomplete
	}
	for _, r := range list.WorkflowRuns {
		whole := newRun(cmp.Or(r.GetName(), "workflow"), r.GetHTMLURL(), r.GetStatus(), r.GetConclusion(), r.GetCheckSuiteID())
		whole.Provisional, whole.Run = true, id(r.GetID())
		switch {
		case r.GetConclusion() == "action_required":
			whole.State, whole.Manual = change.Pending, true
		case whole.State == change.Failed:
			whole.Summary = "The workflow ended as " + r.GetConclusion() + " with no failed job. Its file may be invalid"
		}
		workflows = append(workflows, workflow{whole, r.GetID(), id(r.GetWorkflowID()) + " " + r.GetEvent()})
	}
	return workflows, nil
}

// jobs stands in for the check runs of Actions, which a fine-grained token cannot read.
func (c *Client) jobs(ctx context.Context, workflows []workflow) (runs []run, _ error) {
	for _, w := range workflows {
		jobs, err := wire.All(c.conn, pages(ctx, c, c.path("/actions/runs/%d/jobs", w.id), func(list *api.Jobs) (jobs []run, _ error) {
			if list.TotalCount == nil {
				return nil, wire.ErrIncomplete
			}
			for _, job := range list.Jobs {
				found := newRun(job.GetName(), job.GetHTMLURL(), job.GetStatus(), job.GetConclusion(), w.suite)
				found.Job = id(job.GetID())
				jobs = append(jobs, found)
			}
			return jobs, nil
		}))
		if err != nil {
			return nil, err
		}
		runs = append(runs, jobs...)
	}
	return runs, nil
}

// latest drops the failed or cancelled jobs that the same workflow has run again
// on the same commit, as it may when a request is retitled or readied. GitHub
// lists them for ever. If the workflows cannot be read, every failure stands.
func latest(runs []run, workflows []workflow) (checks []change.Check) {
	triggers, ids := map[int64]string{}, map[int64]string{}
	for _, w := range workflows {
		triggers[w.suite], ids[w.suite] = w.trigger, w.Run
	}
	for _, r := range runs {
		r.Run = ids[r.suite]
		replaced := r.State == change.Failed && triggers[r.suite] != "" && slices.ContainsFunc(runs, func(later run) bool {
			return later.Name == r.Name && later.suite > r.suite && !later.skipped && triggers[later.suite] == triggers[r.suite]
		})
		if !replaced {
			checks = append(checks, r.Check)
		}
	}
	return checks
}

// unshown returns the workflows that wait or have failed with no job to show it.
func unshown(workflows []workflow, runs []run) (checks []change.Check) {
	for _, w := range workflows {
		replaced := slices.ContainsFunc(workflows, func(later workflow) bool {
			return later.trigger == w.trigger && later.suite > w.suite && !later.skipped
		})
		shown := slices.ContainsFunc(runs, func(job run) bool { return job.suite == w.suite && job.State == w.State })
		if w.State != change.Passed && !replaced && !shown {
			checks = append(checks, w.Check)
		}
	}
	return checks
}
