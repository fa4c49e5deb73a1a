package prflow

import (
	"maps"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain/journal"
	"docket/forge/local/locate"
)

// tree is a working tree that the agent has changed while no flow was at work in it.
type tree struct {
	top string
	// head is the commit from before the latest change, and committed says that the change was a commit.
	head      string
	committed bool
	// stalled says that starting a flow in it has failed in this run of the agent.
	stalled bool
}

func (k *Keeper) keepTree(t tree) { k.locked(func() { k.trees[t.top] = t }) }

func (k *Keeper) forgetTrees() { k.locked(func() { clear(k.trees) }) }

// retryStalled lets a start that failed be tried again.
func (k *Keeper) retryStalled() {
	k.locked(func() {
		for top, t := range k.trees {
			t.stalled = false
			k.trees[top] = t
		}
	})
}

// changedBy returns the trees whose files a call has changed, or in which it has committed,
// each before any that holds it.
func (k *Keeper) changedBy(s agent.Session, call agent.ToolCall) []tree {
	changed := map[string]tree{}
	for _, step := range k.journal.StepsOf(call.ID) {
		for _, part := range step.Parts {
			if len(part.Files)+len(part.Commits) > 0 && mayStartIn(s, part) {
				t := tree{top: part.Top, head: part.From.Commit, committed: len(part.Commits) > 0 || changed[part.Top].committed}
				k.locked(func() { t.stalled = k.trees[t.top].stalled })
				changed[t.top] = t
			}
		}
	}
	trees := slices.SortedFunc(maps.Values(changed), func(a, b tree) int { return strings.Compare(b.top, a.top) })
	if len(trees) > 0 {
		k.locked(func() { k.lastTop = trees[0].top })
	}
	return trees
}

// mayStartIn keeps a session in a clone to that one, if there is nobody to ask.
func mayStartIn(s agent.Session, part journal.Part) bool {
	own, found := locate.Around(s.Dir)
	return s.HasUI || !found || own.Top == part.Top
}
