package prflow

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain/prflow"
	"docket/forge/local/git"
)

// tree is a working tree as it was before the agent changed it.
type tree struct {
	repo  *git.Repo
	edits prflow.Edits
	// head is the commit at the start of the latest tool call.
	head string
	// untouched says that the latest tool call left none of the agent's work in it.
	untouched bool
	// stalled says that starting a flow in it has failed in this run of the agent.
	stalled bool
}

func (f *Flow) keep(t tree) { f.locked(func() { f.trees[t.repo.Top] = t }) }

// forgetTrees makes the next change start from what is there by then.
func (f *Flow) forgetTrees() { f.locked(func() { clear(f.trees) }) }

// watched returns the trees, each before any that holds it.
func (f *Flow) watched() (trees []tree) {
	f.locked(func() {
		trees = slices.SortedFunc(maps.Values(f.trees), func(a, b tree) int { return strings.Compare(b.repo.Top, a.repo.Top) })
	})
	return trees
}

// lookAnew makes what the person has edited between the agent's runs count as
// earlier edits, and lets a start that failed be tried again.
func (f *Flow) lookAnew() {
	f.locked(func() {
		for top, t := range f.trees {
			t.stalled = false
			f.trees[top] = t
			if t.untouched {
				delete(f.trees, top)
			}
		}
	})
}

// lookBefore notes, in each clone that the call may change, the edits that are
// there already, once, and HEAD every time.
func (f *Flow) lookBefore(ctx context.Context, s agent.Session, call agent.ToolCall) error {
	repos, err := clones(ctx, s, call)
	for _, repo := range repos {
		var t tree
		var known bool
		f.locked(func() { t, known = f.trees[repo.Top] })
		if !known {
			if t.edits, err = repo.Edits(ctx); err != nil {
				return err
			}
		}
		if t.head, err = repo.Resolve(ctx, "HEAD"); err != nil {
			return err
		}
		t.repo, t.untouched = repo, false
		f.keep(t)
	}
	return err
}

// clones returns the session's working tree and those that the call names.
// With nobody to ask, a session in a clone keeps to that one.
func clones(ctx context.Context, s agent.Session, call agent.ToolCall) (repos []*git.Repo, _ error) {
	if own, err := git.Open(ctx, s.Dir); err == nil {
		repos = append(repos, own)
	} else if !errors.Is(err, git.ErrNotRepository) {
		return nil, err
	}
	for _, dir := range foldersOf(s, call) {
		if dir == s.Dir || !s.HasUI && len(repos) > 0 {
			continue
		}
		if other, err := git.Open(ctx, dir); err == nil {
			repos = append(repos, other)
		}
	}
	return repos, nil
}
