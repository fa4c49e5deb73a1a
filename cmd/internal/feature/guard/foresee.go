package guard

import (
	"context"
	"path/filepath"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/settings"
	"docket/domain/command/classify"
	"docket/domain/policy"
	"docket/forge/local/git"
	"docket/forge/local/locate"
)

// AsksBeforeCommit reports whether an ordinary git commit in the session's folder
// would be put to the user, were no Herald run in progress. It comes before every
// prompt, so it runs git only if there is a rule or a permission to weigh.
func (g *Guard) AsksBeforeCommit(ctx context.Context, s agent.Session) bool {
	top := git.TopAround(s.Dir)
	if top == "" {
		return false
	}
	act := policy.Act{Act: classify.Act{Kind: classify.Commit, Dir: top, Plain: true}, Top: top}
	situation := g.standing(ctx, s, g.rules.In(ctx, nil).Rules)
	if len(situation.Rules)+len(situation.Session) > 0 || situation.Grant != nil || locate.Exists(filepath.Join(top, settings.ProjectFile)) {
		repo, err := git.Open(ctx, s.Dir)
		if err != nil {
			return false
		}
		act.Repo, situation.Rules = repo.Main(), g.rules.In(ctx, repo).Rules
		if branch, _ := repo.Branch(ctx); branch != "" { // Without one, nothing that names a branch allows it.
			act.Branches = []string{branch}
		}
	}
	return policy.Decide([]policy.Act{act}, situation).Verdict == policy.Ask
}
