package prflow

import (
	"maps"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain/journal"
	"docket/forge/local/locate"
)

// tree is a working tree that the agent has changed while there was no flow.
type tree struct {
	top string
	// head is the commit from before the latest change, and committed says that the change was a commit.
	head      string
	committed bool
	// stalled says that starting a flow in it has failed in this run of the agent.
	stalled bool
}

func (f *Flow) keep(t tree) { f.locked(func() { f.trees[t.top] = t }) }

func (f *Flow) forgetTrees() { f.locked(func() { clear(f.trees) }) }

// retryStalled lets a start that failed be tried again.
func (f *Flow) retryStalled() {
	f.locked(func() {
		for top, t := range f.trees {
			t.stalled = false
			f.trees[top] = t
		}
	})
}

// changedBy returns the trees whose files a call has changed, or in which it has committed,
// each before any that holds it.
func (f *Flow) changedBy(s agent.Session, call agent.ToolCall) []tree {
	changed := map[string]tree{}
	for _, step := range f.journal.StepsOf(call.ID) {
		for _, part := range step.Parts {
			if len(part.Files)+len(part.Commits) > 0 && mayStartIn(s, part) {
				t := tree{top: part.Top, head: part.From.Commit, committed: len(part.Commits) > 0 || changed[part.Top].committed}
				f.locked(func() { t.stalled = f.trees[t.top].stalled })
				changed[t.top] = t
			}
		}
	}
	return innermostFirst(changed)
}

// mayStartIn keeps a session in a clone to that one, if there is nobody to ask.
func mayStartIn(s agent.Session, part journal.Part) bool {
	own, found := locate.Around(s.Dir)
	return s.HasUI || !found || own.Top == part.Top
}

func innermostFirst(trees map[string]tree) []tree {
	return slices.SortedFunc(maps.Values(trees), func(a, b tree) int { return strings.Compare(b.top, a.top) })
}
