package github

import (
	"context"
	"net/url"
	"slices"

	"docket/domain/change"
)

// branch and rule are decoded here because go-github lacks a branch's protection,
// and fails on a rule that it does not know.
type branch struct {
	Commit     struct{ SHA string }
	Protection struct {
		Checks struct {
			Level    string `json:"enforcement_level"`
			Contexts []string
		} `json:"required_status_checks"`
	}
}

func (b *branch) requiredChecks() ([]string, error) {
	if b.Protection.Checks.Level == "off" {
		return nil, nil
	}
	return b.Protection.Checks.Contexts, nil
}

// Tip implements forge.Opener.
func (c *Client) Tip(ctx context.Context, name string) (string, error) {
	tip, _, err := get(ctx, c, c.path("/branches/%s", url.PathEscape(name)), func(b *branch) (string, error) { return b.Commit.SHA, nil })
	return tip, err
}

type rule struct {
	Parameters struct {
		Checks      []struct{ Context string } `json:"required_status_checks"`
		MustResolve bool                       `json:"required_review_thread_resolution"`
	}
}

// addRequiredChecks reads both of GitHub's systems: a branch's protection and
// rulesets. GitHub enforces them whether or not the token may read them.
func (c *Client) addRequiredChecks(ctx context.Context, snapshot *change.Snapshot) error {
	if snapshot.State != change.Open {
		return nil
	}
	var protected []string
	target := url.PathEscape(snapshot.TargetBranch)
	branchPath, rulesPath := c.path("/branches/%s", target), c.path("/rules/branches/%s", target)
	if _, err := c.conn.IfAllowed(ctx, branchPath, func() (err error) {
		protected, _, err = get(ctx, c, branchPath, (*branch).requiredChecks)
		return err
	}); err != nil {
		return err
	}
	rules, _, err := optionalList(ctx, c, rulesPath, rulesPath, func(rules *[]rule) ([]rule, error) { return *rules, nil })
	required := slices.Clone(protected)
	for _, r := range rules {
		snapshot.MustResolve = snapshot.MustResolve || r.Parameters.MustResolve
		for _, check := range r.Parameters.Checks {
			required = append(required, check.Context)
		}
	}
	snapshot.RequiredChecks = slices.Compact(slices.Sorted(slices.Values(required)))
	return err
}
