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

type rule struct {
	Parameters struct {
		Checks []struct{ Context string } `json:"required_status_checks"`
	}
}

func (r *rule) requiredChecks() (names []string, _ error) {
	for _, check := range r.Parameters.Checks {
		names = append(names, check.Context)
	}
	return names, nil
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
	ruled, _, err := optionalList(ctx, c, rulesPath, rulesPath, each((*rule).requiredChecks))
	snapshot.RequiredChecks = slices.Compact(slices.Sorted(slices.Values(slices.Concat(append(ruled, protected)...))))
	return err
}
