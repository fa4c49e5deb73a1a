package github

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

// Failure implements forge.CI. A job of Actions and its check run have the same id.
func (c *Client) Failure(ctx context.Context, _ string, check change.Check) (failure change.Failure, err error) {
	if check.Run != "" {
		failure.Steps, _, err = get(ctx, c, c.path("/actions/jobs/%s", url.PathEscape(check.Job)), failedSteps)
	}
	if err != nil && !wire.Denied(err) {
		return failure, err
	}
	// One page is more than anybody reads.
	_, err = c.conn.IfAllowed(ctx, c.path("/check-runs"), func() (err error) {
		failure.Annotations, _, err = pages(ctx, c, c.path("/check-runs/%s/annotations", url.PathEscape(check.Job)), each(annotation))(1)
		if errors.Is(err, forge.ErrNotFound) { // That says nothing about other check runs.
			return nil
		}
		return err
	})
	return failure, err
}

func failedSteps(job *api.WorkflowJob) (names []string, _ error) {
	for _, step := range job.Steps {
		if step.GetStatus() == "completed" && checkState(step.GetConclusion()) == change.Failed {
			names = append(names, step.GetName())
		}
	}
	return names, nil
}

func annotation(a *api.CheckRunAnnotation) (change.Annotation, error) {
	message := strings.TrimPrefix(a.GetTitle()+": "+a.GetMessage(), ": ")
	return change.Annotation{Path: a.GetPath(), Line: a.GetStartLine(), Level: a.GetAnnotationLevel(), Message: message}, nil
}

// Log implements forge.CI.
func (c *Client) Log(ctx context.Context, _ string, check change.Check, to io.Writer) error {
	if check.Run == "" {
		return c.conn.Fail(forge.ErrNotFound, "GitHub keeps the logs of Actions only")
	}
	return c.conn.Download(ctx, c.path("/actions/jobs/%s/logs", url.PathEscape(check.Job)), to)
}

// Rerun implements forge.CI. It takes all of a run's failed jobs, since no second
// one can be started while the first is running.
func (c *Client) Rerun(ctx context.Context, _ string, check change.Check) error {
	_, err := c.conn.Do(ctx, http.MethodPost, c.path("/actions/runs/%s/rerun-failed-jobs", url.PathEscape(check.Run)))
	return c.conn.WriteError(ctx, err)
}
