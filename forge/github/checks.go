package github

import (
	"cmp"
	"context"
	"net/url"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// checks reads both of GitHub's systems: check runs and commit statuses.
func (c *Client) checks(ctx context.Context, head string) ([]change.Check, error) {
	commit := c.path("/commits/%s", url.PathEscape(head))
	runs, err := wire.All(c.conn, pages(ctx, c, commit+"/check-runs", checkRuns))
	if err != nil {
		return nil, err
	}
	statuses, err := wire.All(c.conn, pages(ctx, c, commit+"/status", commitStatuses))
	return append(runs, statuses...), err
}

func checkRuns(list *api.ListCheckRunsResults) (checks []change.Check, _ error) {
	if list.Total == nil {
		return nil, wire.ErrIncomplete
	}
	for _, run := range list.CheckRuns {
		state := change.Pending
		if run.GetStatus() == "completed" {
			state = checkState(run.GetConclusion())
		}
		checks = append(checks, change.Check{
			Name: run.GetName(), State: state, URL: cmp.Or(run.GetHTMLURL(), run.GetDetailsURL()),
			Summary: cmp.Or(run.GetOutput().GetSummary(), run.GetOutput().GetTitle()),
		})
	}
	return checks, nil
}

// commitStatuses ignores the combined state, which is pending when there are none.
func commitStatuses(combined *api.CombinedStatus) (checks []change.Check, _ error) {
	if combined.TotalCount == nil {
		return nil, wire.ErrIncomplete
	}
	for _, status := range combined.Statuses {
		checks = append(checks, change.Check{
			Name: status.GetContext(), State: checkState(status.GetState()), URL: status.GetTargetURL(), Summary: status.GetDescription(),
		})
	}
	return checks, nil
}

func checkState(word string) change.CheckState {
	switch word {
	case "success", "neutral", "skipped":
		return change.Passed
	case "pending":
		return change.Pending
	}
	return change.Failed
}
