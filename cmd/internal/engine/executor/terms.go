package executor

import (
	"context"

	"docket/cmd/internal/engine/rules"
	"docket/domain/change"
	"docket/domain/policy"
	"docket/forge/local/git"
)

// Terms reads what the policy weighs for steps on a branch of the working tree.
func (a *Actor) Terms(ctx context.Context, branch string) policy.Terms {
	terms := policy.Terms{Top: a.Repo.Top, Repo: a.Repo.Main(), Branch: branch, Rules: rules.New(a.engine).In(ctx, a.Repo).Rules}
	if len(terms.Rules) > 0 { // Only a rule can tell one push of Docket's from another.
		terms.Default, _ = a.Repo.DefaultBranches(ctx, change.Trunks)
	}
	return terms
}

// TermsForMerging adds the rules that the default branch has gained since the last fetch.
func (a *Actor) TermsForMerging(ctx context.Context, branch string) (policy.Terms, error) {
	terms := a.Terms(ctx, branch)
	dest, err := a.Locate(ctx, branch)
	if err != nil {
		return terms, err
	}
	latest, err := rules.Latest(ctx, a.Repo, git.Target{Remote: dest.Upstream, Branch: dest.DefaultBranch})
	terms.Rules = append(terms.Rules, latest...)
	return terms, err
}
