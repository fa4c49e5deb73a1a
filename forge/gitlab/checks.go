package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

// wholePipeline names the check that stands for a pipeline, which is all that GitLab can require.
const wholePipeline = "pipeline"

// checks returns the jobs and outside statuses of the head's pipeline.
func (c *Client) checks(ctx context.Context, mr *api.MergeRequest) ([]change.Check, error) {
	pipeline := mr.HeadPipeline
	if current, err := c.testsHead(ctx, pipeline, mr.SHA); !current {
		return nil, err
	}
	statuses, err := all(ctx, c, func(page ...api.RequestOptionFunc) ([]*api.CommitStatus, *api.Response, error) {
		return c.api.Commits.GetCommitStatuses(pipeline.ProjectID, pipeline.SHA, &api.GetCommitStatusesOptions{ListOptions: fullPages, PipelineID: &pipeline.ID}, page...)
	})
	project, _, _ := strings.Cut(pipeline.WebURL, "/-/")
	var checks []change.Check
	for _, status := range statuses {
		if cmp.Or(status.PipelineID, pipeline.ID) != pipeline.ID {
			continue // Before version 17.8 GitLab ignores the filter.
		}
		check := change.Check{
			Name: status.Name, State: checkState(status.Status), Summary: status.Description,
			URL: cmp.Or(status.TargetURL, fmt.Sprintf("%s/-/jobs/%d", project, status.ID)),
		}
		if status.TargetURL == "" { // One with a link was reported from outside.
			check.Job = jobID(pipeline.ProjectID, status.ID)
			check.Run = check.Job
		}
		if status.AllowFailure && (check.State == change.Failed || status.Status == "manual") {
			check.State = change.Passed
		}
		check.Manual = status.Status == "manual" && !status.AllowFailure
		checks = append(checks, check)
	}
	// A pipeline can fail or wait for reasons that none of its own jobs shows.
	whole := change.Check{
		Name: wholePipeline, State: checkState(pipeline.Status), URL: pipeline.WebURL, Summary: pipeline.YamlErrors,
		Manual: pipeline.Status == "manual", Provisional: true,
	}
	if !slices.ContainsFunc(checks, func(check change.Check) bool { return check.State == whole.State }) {
		checks = append(checks, whole)
	}
	return checks, err
}

// testsHead reports whether the pipeline is for head and not left over from an
// earlier push. One for merged results runs on a child of the head.
func (c *Client) testsHead(ctx context.Context, pipeline *api.Pipeline, head string) (bool, error) {
	switch {
	case pipeline == nil:
		return false, nil
	case pipeline.SHA == head, onTrain(pipeline):
		return true, nil
	case !strings.HasPrefix(pipeline.Ref, "refs/merge-requests/") || !strings.HasSuffix(pipeline.Ref, "/merge"):
		return false, nil
	}
	commit, _, err := c.api.Commits.GetCommit(pipeline.ProjectID, pipeline.SHA, nil, api.WithContext(ctx))
	return commit != nil && slices.Contains(commit.ParentIDs, head), c.conn.ReadError(ctx, err)
}

func onTrain(pipeline *api.Pipeline) bool {
	return pipeline != nil && strings.HasPrefix(pipeline.Ref, "refs/merge-requests/") && strings.HasSuffix(pipeline.Ref, "/train") &&
		checkState(pipeline.Status) == change.Pending
}

func checkState(status string) change.CheckState {
	switch status {
	case "success", "skipped", "warning":
		return change.Passed
	case "failed", "canceled":
		return change.Failed
	}
	return change.Pending
}

// startPipeline runs the jobs that skip drafts, since ending a draft starts none.
// A project with no jobs for merge requests refuses.
func (c *Client) startPipeline(ctx context.Context, mr *api.MergeRequest) (started bool, _ error) {
	_, _, err := c.api.MergeRequests.CreateMergeRequestPipeline(mr.ProjectID, mr.IID, api.WithContext(ctx))
	if status := wire.Status(err); status == http.StatusBadRequest || status == http.StatusMethodNotAllowed {
		return false, nil
	}
	return err == nil, c.conn.WriteError(ctx, err)
}

// testEndedDraft puts off the merge of a request whose only pipelines are those
// of its draft, as when someone ended that on GitLab.
func (c *Client) testEndedDraft(ctx context.Context, mr *api.MergeRequest) error {
	_, history, err := c.notes(ctx, mr)
	untested := slices.ContainsFunc(history, func(note *api.Note) bool {
		return note.Body == "marked this merge request as **ready**" && (mr.HeadPipeline == nil || when(mr.HeadPipeline.CreatedAt).Before(when(note.CreatedAt)))
	})
	if err != nil || !untested {
		return err
	}
	started, err := c.startPipeline(ctx, mr)
	if started {
		return c.conn.Fail(forge.ErrTransient, "no pipeline had run since the draft ended, so Docket has started one")
	}
	return unmerged(err)
}
