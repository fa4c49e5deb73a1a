package github

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// addChecks reads all that GitHub has: check runs, commit statuses, and the runs
// of Actions, which have no check runs until their jobs start.
func (c *Client) addChecks(ctx context.Context, snapshot *change.Snapshot) error {
	commit := c.path("/commits/%s", url.PathEscape(snapshot.Head))
	workflows, seesActions, err := optionalList(ctx, c, c.path("/actions"), c.path("/actions/runs?head_sha=%s", url.QueryEscape(snapshot.Head)), workflowRuns)
	if err != nil {
		return err
	}
	runs, seesRuns, err := optionalList(ctx, c, c.path("/check-runs"), commit+"/check-runs", checkRuns)
	if err == nil && !seesRuns {
		runs, err = c.jobs(ctx, workflows)
	}
	if err != nil {
		return err
	}
	statuses, seesStatuses, err := optionalList(ctx, c, c.path("/status"), commit+"/status", commitStatuses)
	snapshot.Checks = slices.Concat(latest(runs, workflows), unshown(workflows, runs), statuses)
	var hidden []string
	switch {
	case !seesRuns && !seesActions:
		hidden = append(hidden, "check runs, including those of GitHub Actions")
	case !seesRuns:
		hidden = append(hidden, "the check runs of apps other than GitHub Actions")
	case !seesActions:
		hidden = append(hidden, "workflows that have not started their jobs")
	}
	if !seesStatuses {
		hidden = append(hidden, "commit statuses")
	}
	snapshot.HiddenChecks = strings.Join(hidden, ", and ")
	if !seesRuns || !seesStatuses {
		inferHidden(snapshot)
	}
	return err
}

// inferHidden draws on the merge state, which covers the checks that the token cannot read.
func inferHidden(snapshot *change.Snapshot) {
	if snapshot.Mergeability == change.Mergeable {
		snapshot.RequiredChecks = slices.DeleteFunc(snapshot.RequiredChecks, func(name string) bool { return !reported(snapshot, name) })
	}
	explained := slices.ContainsFunc(snapshot.Checks, func(check change.Check) bool { return check.State != change.Passed })
	if !explained && (snapshot.Blocker == "unstable" || snapshot.Mergeability == change.Blocked && len(missingChecks(snapshot)) > 0) {
		snapshot.Checks = append(snapshot.Checks, change.Check{
			Name: "hidden checks", State: change.Pending, Provisional: true, URL: snapshot.URL + "/checks",
			Summary: "A check that this token cannot read has not passed",
		})
	}
}

func reported(snapshot *change.Snapshot, name string) bool {
	return slices.ContainsFunc(snapshot.Checks, func(check change.Check) bool { return check.Name == name })
}

func missingChecks(snapshot *change.Snapshot) []string {
	return slices.DeleteFunc(slices.Clone(snapshot.RequiredChecks), func(name string) bool { return reported(snapshot, name) })
}

// run is a check run in its suite. A workflow gets a new suite each time it starts.
type run struct {
	change.Check
	suite   int64
	skipped bool
}

func newRun(name, link, status, conclusion string, suite int64) run {
	check := change.Check{Name: name, State: change.Pending, URL: link, Manual: status == "waiting" || status == "action_required"}
	if status == "completed" {
		check.State = checkState(conclusion)
	}
	return run{check, suite, conclusion == "skipped"}
}

func checkRuns(list *api.ListCheckRunsResults) (runs []run, _ error) {
	if list.Total == nil {
		return nil, wire.ErrIncomplete
	}
	for _, r := range list.CheckRuns {
		found := newRun(r.GetName(), cmp.Or(r.GetHTMLURL(), r.GetDetailsURL()), r.GetStatus(), r.GetConclusion(), r.GetCheckSuite().GetID())
		found.Job = id(r.GetID())
		found.Summary = cmp.Or(r.GetOutput().GetSummary(), r.GetOutput().GetTitle())
		runs = append(runs, found)
	}
	return runs, nil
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
	case "success", "neutral", "skipped", "warning":
		return change.Passed
	case "pending":
		return change.Pending
	}
	return change.Failed
}
