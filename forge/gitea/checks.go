package gitea

import (
	"cmp"
	"context"
	"slices"
	"strings"

	api "code.gitea.io/sdk/gitea"
	"github.com/gobwas/glob"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// addChecks keeps the newest status of each name.
func (c *Client) addChecks(ctx context.Context, snapshot *change.Snapshot) error {
	if snapshot.Head == "" {
		return nil
	}
	sdk, owner, repo := c.api(ctx)
	statuses, err := wire.All(c.conn, list(ctx, c, func(page api.ListOptions) ([]*api.Status, *api.Response, error) {
		return sdk.ListStatuses(owner, repo, snapshot.Head, api.ListStatusesOption{ListOptions: page})
	}))
	slices.SortFunc(statuses, func(a, b *api.Status) int { return cmp.Or(cmp.Compare(a.Context, b.Context), cmp.Compare(b.ID, a.ID)) })
	states := map[api.StatusState]change.CheckState{api.StatusPending: change.Pending, api.StatusSuccess: change.Passed, api.StatusWarning: change.Passed, "skipped": change.Passed}
	for _, status := range slices.CompactFunc(statuses, func(a, b *api.Status) bool { return a.Context == b.Context }) {
		link := status.TargetURL
		if strings.HasPrefix(link, "/") {
			link = c.conn.API.Scheme + "://" + c.conn.API.Host + link // Gitea Actions gives only a path.
		}
		check := change.Check{Name: status.Context, State: cmp.Or(states[status.State], change.Failed), URL: link, Summary: status.Description}
		if match := actionsLink().FindStringSubmatch(status.TargetURL); match != nil && link != status.TargetURL {
			check.Job, check.Run = id(status.ID), match[1]
		}
		snapshot.Checks = append(snapshot.Checks, check)
	}
	return err
}

// addProtection adds what the target branch demands, once the checks are in.
// Gitea enforces it whether or not the token may read it.
func (c *Client) addProtection(ctx context.Context, snapshot *change.Snapshot, reviews []*api.PullReview) error {
	sdk, owner, repo := c.api(ctx)
	branch, _, err := sdk.GetRepoBranch(owner, repo, snapshot.TargetBranch)
	if wire.Denied(err) {
		return nil
	} else if err != nil {
		return c.conn.ReadError(ctx, err)
	}
	snapshot.NeedsApproval = c.needsApproval(snapshot, branch, reviews)
	if branch.EnableStatusCheck {
		for _, pattern := range branch.StatusCheckContexts {
			snapshot.RequiredChecks = append(snapshot.RequiredChecks, matching(pattern, snapshot.Checks)...)
		}
	}
	return nil
}

// matching returns the names of the checks that a pattern requires, or the
// pattern itself while none has reported.
func matching(pattern string, checks []change.Check) (names []string) {
	compiled, err := glob.Compile(pattern)
	for _, check := range checks {
		if err == nil && compiled.Match(check.Name) {
			names = append(names, check.Name)
		}
	}
	if names == nil {
		return []string{pattern}
	}
	return names
}
