// Package rules gathers the rules that are in force in a repository: the user's
// own, and the strictest of the repository's.
package rules

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/domain/change"
	"docket/domain/policy"
	"docket/forge/local/git"
)

// Files is one process's view of the files that hold rules. It is safe for concurrent use.
type Files struct {
	engine *engine.Engine

	mu sync.Mutex
	// known holds, by path, the files that have been consulted.
	known map[string]*file
}

// New returns a view that has read nothing yet.
func New(eng *engine.Engine) *Files { return &Files{engine: eng, known: map[string]*file{}} }

// Found is the rules in force, and what is amiss with their files.
type Found struct {
	Rules    []policy.Rule
	Problems []string
}

// In returns the rules for acts in repo, which is nil outside any. A file that
// cannot be understood makes everything ask, as it may have been meant to block.
func (f *Files) In(ctx context.Context, repo *git.Repo) (found Found) {
	found.add(f.inForce(ctx, f.engine.Paths.Config))
	if repo == nil {
		return found
	}
	project := Committed(ctx, repo)
	project.add(f.inForce(ctx, filepath.Join(repo.Top, settings.ProjectFile)))
	return found.tightenedBy(project, f.engine.Paths.Config)
}

// tightenedBy adds a repository's rules. One that allows is told to move to the user's file.
func (found Found) tightenedBy(project Found, usersFile string) Found {
	found.Rules, found.Problems = slices.Clip(found.Rules), slices.Concat(found.Problems, project.Problems)
	for i, rule := range project.Rules {
		if rule.Verdict != policy.Allow {
			found.Rules = append(found.Rules, rule)
		} else if !slices.ContainsFunc(project.Rules[:i], rule.Equal) {
			found.Problems = append(found.Problems, fmt.Sprintf("%s is ignored: a repository's rules can only ask or block. Move it to %s.", rule.Source, usersFile))
		}
	}
	return found
}

func (found *Found) add(rules []policy.Rule, err error) {
	found.Rules = append(found.Rules, rules...)
	if err != nil {
		found.Rules = append(found.Rules, policy.Rule{Verdict: policy.Ask, Source: "a file of rules that cannot be read"})
		found.Problems = append(found.Problems, "Every act asks until this is fixed: "+err.Error())
	}
}

// Committed returns a repository's rules as HEAD and the remotes' default
// branches have them, which stay in force whatever the working copy says.
func Committed(ctx context.Context, repo *git.Repo) (found Found) {
	versions, err := repo.Versions(ctx, settings.ProjectFile, change.Trunks)
	found.add(nil, err)
	for _, version := range versions {
		found.add(settings.ParseProject(version.Revision+":"+settings.ProjectFile, version.Content))
	}
	return found
}

// Latest returns a repository's rules as a remote's branch has them now, fetched or not.
func Latest(ctx context.Context, repo *git.Repo, on git.Target) ([]policy.Rule, error) {
	content, err := repo.Latest(ctx, on, settings.ProjectFile)
	var found Found
	found.add(settings.ParseProject("the forge's "+on.Branch+":"+settings.ProjectFile, content))
	return policy.Tightening(found.Rules), err
}
