package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
	"docket/forge"
)

// jobID names a job with its project, which for a fork's pipeline is not the request's.
func jobID(project, job int64) string { return fmt.Sprintf("%d-%d", project, job) }

func jobPath(check change.Check) string {
	project, job, _ := strings.Cut(check.Job, "-")
	return "projects/" + url.PathEscape(project) + "/jobs/" + url.PathEscape(job)
}

// Failure implements forge.CI. A job has no steps, and GitLab no annotations.
func (c *Client) Failure(ctx context.Context, _ string, check change.Check) (change.Failure, error) {
	var job api.Job
	err := c.decode(ctx, jobPath(check), &job)
	if errors.Is(err, forge.ErrNotFound) { // It only triggers another pipeline.
		return change.Failure{}, nil
	} else if err != nil {
		return change.Failure{}, err
	}
	return change.Failure{Steps: []string{fmt.Sprintf("the stage %s (%s)", job.Stage, cmp.Or(job.FailureReason, job.Status))}}, nil
}

// Log implements forge.CI.
func (c *Client) Log(ctx context.Context, _ string, check change.Check, to io.Writer) error {
	return c.conn.Download(ctx, jobPath(check)+"/trace", to)
}

// Rerun implements forge.CI.
func (c *Client) Rerun(ctx context.Context, _ string, check change.Check) error {
	_, err := c.conn.Do(ctx, http.MethodPost, jobPath(check)+"/retry")
	return c.conn.WriteError(ctx, err)
}
