package guard

import (
	"context"

	"docket/cmd/internal/agent"
	"docket/domain/command/classify"
	"docket/domain/policy"
	"docket/forge/local/git"
)

// AsksBeforeCommit reports whether the agent's ordinary git commit in a working tree
// would be put to the user, were no Herald run in progress.
func (g *Guard) AsksBeforeCommit(ctx context.Context, s agent.Session, repo *git.Repo) bool {
	act := policy.Act{Act: classify.Act{Kind: classify.Commit, Dir: repo.Top, Plain: true}, Top: repo.Top, Repo: repo.Main()}
	if branch, _ := repo.Branch(ctx); branch != "" { // Without one, nothing that names a branch allows it.
		act.Branches = []string{branch}
	}
	situation := g.standing(ctx, s, g.rules.In(ctx, repo).Rules)
	return policy.Decide([]policy.Act{act}, situation).Verdict == policy.Ask
}
