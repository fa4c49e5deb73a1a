// Package worktree is the journal's hands and eyes: it notes the state of working
// trees around a call, stores what changed as a step, undoes steps, and says whose
// the uncommitted changes are. Recording adds nothing to a repository.
package worktree

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"docket/domain/journal"
	"docket/forge/local/git"
	"docket/forge/local/journalstore"
)

// Journal is one process's use of the store. It is safe for concurrent use.
type Journal struct {
	store *journalstore.Store
	now   func() time.Time

	mu sync.Mutex
	// trees holds what is remembered of each working tree, by its top, for as long
	// as the store has that edition.
	trees   map[string]*tree
	edition string
	open    []*Recording
	notes   noteEncoder
	// latest is the time of the latest step.
	latest time.Time
}

// Open returns the journal whose store is in dir. It reads nothing yet.
func Open(dir string, now func() time.Time) *Journal {
	return &Journal{store: journalstore.At(dir), now: now, trees: map[string]*tree{}}
}

// hold begins a piece of work, which release ends.
func (j *Journal) hold(ctx context.Context) (release func(), err error) {
	j.mu.Lock()
	edition, unhold, err := j.store.Hold(ctx)
	if err != nil {
		j.mu.Unlock()
		return nil, err
	}
	if edition != j.edition {
		j.edition, j.trees = edition, map[string]*tree{}
	}
	return func() {
		unhold()
		j.mu.Unlock()
	}, nil
}

func (j *Journal) tree(repo git.Repo) *tree {
	if t := j.trees[repo.Top]; t == nil || t.Repo != repo {
		j.trees[repo.Top] = newTree(repo, j.store)
	}
	return j.trees[repo.Top]
}

// newStep returns one that comes after all of this process's others, whatever the clock does.
func (j *Journal) newStep(kind string, like journal.Step) journal.Step {
	now := j.now().Round(0)
	if !now.After(j.latest) {
		now = j.latest.Add(1)
	}
	j.latest = now
	like.ID, like.Time = kind+"-"+strings.ToLower(rand.Text()[:10]), now
	return like
}

// add stores a step for each working tree that it changed, those around them, and also.
func (j *Journal) add(step journal.Step, also ...string) error {
	tops := slices.Clone(also)
	for _, part := range step.Parts {
		tops = append(append(tops, part.Top), topsAround(part.Top)...)
	}
	var distinct []string
	for _, top := range tops {
		if top != "" && !slices.Contains(distinct, top) {
			distinct = append(distinct, top)
		}
	}
	return j.store.Add(step, distinct)
}

// History returns the steps of a working tree and of those inside it, newest first.
func (j *Journal) History(top string) (journal.History, error) {
	steps, err := j.store.Steps(top, time.Time{})
	return slices.DeleteFunc(steps, journal.Step.IsClaim), err
}

// All returns the steps of every working tree, newest first.
func (j *Journal) All() (journal.History, error) {
	steps, err := j.store.All()
	return slices.DeleteFunc(steps, journal.Step.IsClaim), err
}

// Find returns the step with that id, wherever it was made, or none.
func (j *Journal) Find(id string) (journal.History, error) {
	steps, err := j.store.Find(id)
	return slices.DeleteFunc(steps, journal.Step.IsClaim), err
}

// Limits are those of the store.
var Limits = journalstore.Limits{Age: 30 * 24 * time.Hour, Bytes: 2 << 30}

// Prune keeps the store within the limits.
func (j *Journal) Prune(limits journalstore.Limits) error {
	return j.store.Prune(j.now(), limits, func(content []byte) []string {
		n, _ := j.readNote(content) // One that cannot be read needs nothing.
		return n.contents()
	})
}
