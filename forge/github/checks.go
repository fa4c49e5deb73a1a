package github

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"sync"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

func (c *Client) addChecks(ctx context.Context, snapshot *change.Snapshot) (err error) {
	snapshot.Checks, err = c.checks(ctx, snapshot.Head)
	return err
}

// checks reads both of GitHub's systems: check runs and commit statuses.
func (c *Client) checks(ctx context.Context, head string) ([]change.Check, error) {
	commit := c.path("/commits/%s", url.PathEscape(head))
	runs, err := wire.All(c.conn, pages(ctx, c, commit+"/check-runs", checkRuns))
	if err != nil {
		return nil, err
	}
	statuses, err := wire.All(c.conn, pages(ctx, c, commit+"/status", commitStatuses))
	return append(c.latest(ctx, head, runs), statuses...), err
}

// run is a check run in its suite. A workflow gets a new suite each time it starts.
type run struct {
	change.Check
	suite   int64
	skipped bool
}

func checkRuns(list *api.ListCheckRunsResults) (runs []run, _ error) {
	if list.Total == nil {
		return nil, wire.ErrIncomplete
	}
	for _, r := range list.CheckRuns {
		check := change.Check{
			Name: r.GetName(), State: change.Pending, URL: cmp.Or(r.GetHTMLURL(), r.GetDetailsURL()),
			Summary: cmp.Or(r.GetOutput().GetSummary(), r.GetOutput().GetTitle()),
		}
		if r.GetStatus() == "completed" {
			check.State = checkState(r.GetConclusion())
		}
		runs = append(runs, run{check, r.GetCheckSuite().GetID(), r.GetConclusion() == "skipped"})
	}
	return runs, nil
}

// latest drops the failed or cancelled jobs that the same workflow has run again
// on the same commit, as it may when a request is retitled or readied. GitHub
// lists them for ever.
func (c *Client) latest(ctx context.Context, head string, runs []run) (checks []change.Check) {
	workflows := sync.OnceValue(func() map[int64]string { return c.workflows(ctx, head) })
	for _, r := range runs {
		replaced := r.State == change.Failed && slices.ContainsFunc(runs, func(later run) bool {
			return later.Name == r.Name && later.suite > r.suite && !later.skipped &&
				workflows()[r.suite] != "" && workflows()[r.suite] == workflows()[later.suite]
		})
		if !replaced {
			checks = append(checks, r.Check)
		}
	}
	return checks
}

// workflows names, by suite, the workflow and the event that started it. If they
// cannot be read there are none, and so every failure stands.
func (c *Client) workflows(ctx context.Context, head string) map[int64]string {
	names, _, _ := get(ctx, c, c.path("/actions/runs?per_page=%d&head_sha=%s", pageSize, url.QueryEscape(head)), func(list *api.WorkflowRuns) (map[int64]string, error) {
		names := map[int64]string{}
		for _, r := range list.WorkflowRuns {
			names[r.GetCheckSuiteID()] = id(r.GetWorkflowID()) + " " + r.GetEvent()
		}
		return names, nil
	})
	return names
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
