package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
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
	case "success", "skipped":
		return change.Passed
	case "failed", "canceled":
		return change.Failed
	}
	return change.Pending
}
