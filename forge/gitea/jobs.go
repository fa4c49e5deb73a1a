package gitea

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

// actionsLink matches the page of a job of Gitea Actions. Its numbers are positions, and no ids.
var actionsLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/actions/runs/(\d+)/jobs/\d+$`) })

// job is decoded here because the SDK refuses these calls for Gitea 1.25, which has them.
type job struct {
	ID    int64
	RunID int64  `json:"run_id"`
	Link  string `json:"html_url"`
	Steps []struct{ Name, Conclusion string }
}

// job finds the one whose page a check links to. Gitea 1.25 lists runs only for a repository's owners.
func (c *Client) job(ctx context.Context, head string, check change.Check) (job, error) {
	var runs struct {
		All []job `json:"workflow_runs"`
	}
	err := c.decode(ctx, fmt.Sprintf("actions/runs?head_sha=%s&limit=%d", url.QueryEscape(head), pageSize), &runs)
	i := slices.IndexFunc(runs.All, func(run job) bool { return strings.HasSuffix(run.Link, "/runs/"+check.Run) })
	if err != nil || i < 0 {
		return job{}, cmp.Or(err, error(c.conn.Fail(forge.ErrNotFound, "it has no such run of Actions")))
	}
	jobs, err := wire.All(c.conn, func(page int) ([]job, bool, error) {
		var list struct{ Jobs []job }
		err := c.decode(ctx, fmt.Sprintf("actions/runs/%d/jobs?limit=%d&page=%d", runs.All[i].ID, pageSize, page), &list)
		return list.Jobs, len(list.Jobs) == pageSize, err
	})
	i = slices.IndexFunc(jobs, func(j job) bool { return actionsLink().FindString(j.Link) == actionsLink().FindString(check.URL) })
	if err != nil || i < 0 {
		return job{}, cmp.Or(err, error(c.conn.Fail(forge.ErrNotFound, "it has no such job of Actions")))
	}
	return jobs[i], nil
}

// Failure implements forge.CI. Gitea 1.25 gives every step its job's result, which then names none.
func (c *Client) Failure(ctx context.Context, head string, check change.Check) (failure change.Failure, _ error) {
	found, err := c.job(ctx, head, check)
	if wire.Denied(err) {
		return failure, nil
	}
	for _, step := range found.Steps {
		if step.Conclusion == "failure" {
			failure.Steps = append(failure.Steps, step.Name)
		}
	}
	if len(failure.Steps) == len(found.Steps) && len(found.Steps) > 1 {
		failure.Steps = nil
	}
	return failure, err
}

// Log implements forge.CI.
func (c *Client) Log(ctx context.Context, head string, check change.Check, to io.Writer) error {
	found, err := c.job(ctx, head, check)
	if err == nil {
		return c.conn.Download(ctx, c.path(fmt.Sprintf("actions/jobs/%d/logs", found.ID)), to)
	} else if !wire.Denied(err) {
		return err
	}
	// The job's page offers the log too, but takes no token.
	err = c.conn.Download(ctx, "../../"+c.name()+actionsLink().FindString(check.URL)+"/logs", to)
	if wire.Denied(err) {
		return c.conn.Fail(forge.ErrRefused, "this Gitea gives the logs of a private repository only to its owners' tokens. Ask the user to read it on the job's page")
	}
	return err
}

// Rerun implements forge.CI.
func (c *Client) Rerun(ctx context.Context, head string, check change.Check) error {
	found, err := c.job(ctx, head, check)
	if err == nil {
		_, err = c.conn.Do(ctx, http.MethodPost, c.path(fmt.Sprintf("actions/runs/%d/rerun-failed-jobs", found.RunID)))
	}
	if wire.Denied(err) || wire.Status(err) == http.StatusMethodNotAllowed {
		return c.conn.Fail(forge.ErrRefused, "it will not run a job again for this token, and before version 1.26 for none. Ask the user to do it on the job's page")
	}
	return c.conn.WriteError(ctx, err)
}
