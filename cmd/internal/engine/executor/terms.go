package executor

import (
	"context"

	"docket/cmd/internal/engine/rules"
	"docket/domain/change"
	"docket/domain/policy"
)

// Terms reads what the policy weighs for steps on a branch of the working tree, beside the rules given.
func (a *Actor) Terms(ctx context.Context, branch string, more ...policy.Rule) policy.Terms {
	terms := policy.Terms{Top: a.Repo.Top, Repo: a.Repo.Main(), Branch: branch, Rules: rules.New(a.engine).In(ctx, a.Repo).Rules}
	terms.Rules = append(terms.Rules, more...)
	if len(terms.Rules) > 0 { // Only a rule can tell one push of Docket's from another.
		terms.Default, _ = a.Repo.DefaultBranches(ctx, change.Trunks)
	}
	return terms
}
