// Package watch follows a session's changes until they merge.
package watch

import (
	"fmt"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/notice"
)

// Machine keeps one stream for each session, and one for the command line.
var Machine = domain.Machine[State, Command]{
	Kind:   "watch",
	Events: domain.NewCatalog(Armed{}, Drafted{}, Readied{}, Stalled{}, Paused{}, Resumed{}, Merged{}, Abandoned{}, Cancelled{}),
	Decide: func(s State, c Command) ([]domain.Event, error) { return c.decide(s) },
	Apply:  func(s State, e domain.Event) State { return apply(s, e).withoutEnded() },
}

// Status is where a watch stands.
type Status string

// The last three end a watch.
const (
	IsWatching Status = "watching"
	// IsRetrying means that the last check failed and that more will follow.
	IsRetrying Status = "retrying"
	// IsPaused means that the login failed. Only arming or a start tries it again.
	IsPaused    Status = "paused"
	IsMerged    Status = "merged"
	IsAbandoned Status = "abandoned"
	IsCancelled Status = "cancelled"
)

// Watch is one session's interest in one change.
type Watch struct {
	Key    string     `json:"key"`
	Change change.Ref `json:"change"`
	notice.Place
	Status Status `json:"status"`
	Draft  bool   `json:"draft,omitempty"`
	// Target is the branch that it has merged into.
	Target string `json:"target,omitempty"`
	// Problem is why it is retrying or paused.
	Problem string `json:"problem,omitempty"`
	// Missing says that the problem is that the change cannot be found.
	Missing bool `json:"missing,omitempty"`
	// Since is when a check was last asked for. No earlier reading will do.
	Since time.Time `json:"since"`
	// LockedOut is why the login failed, until a check works again.
	LockedOut string `json:"lockedOut,omitempty"`
}

// Ended reports whether the change needs no more checks.
func (w Watch) Ended() bool {
	return w.Status == IsMerged || w.Status == IsAbandoned || w.Status == IsCancelled
}

// String says in one inert line where the watch stands.
func (w Watch) String() string {
	text := fmt.Sprintf("%s: %s %s %s", w.Status, w.Change.Kind.Name(), w.Change, w.Change.URL())
	if w.Problem != "" {
		text += " (" + w.Problem + ")"
	} else if w.Target != "" {
		text += " (into " + w.Target + ")"
	} else if w.Draft && !w.Ended() {
		text += " (a draft, so checked less often)"
	}
	return domain.OneLine(text)
}

// State is a session's watches, in the order in which they were armed. Machine's
// holds none that has ended.
type State struct {
	// Watches are replaced, never changed, so that states can share them.
	Watches []*Watch `json:"watches"`
}

// Find returns the watch of a change, or nil.
func (s State) Find(ref change.Ref) *Watch {
	if i := s.index(ref.Key()); i >= 0 {
		return s.Watches[i]
	}
	return nil
}

// In returns the watches of a session that is working in dir.
func (s State) In(dir string) State {
	return State{slices.DeleteFunc(slices.Clone(s.Watches), func(w *Watch) bool { return !w.Holds(dir) })}
}

func (s State) withoutEnded() State {
	if !slices.ContainsFunc(s.Watches, (*Watch).Ended) {
		return s
	}
	return State{slices.DeleteFunc(slices.Clone(s.Watches), (*Watch).Ended)}
}

func (s State) index(key string) int {
	return slices.IndexFunc(s.Watches, func(w *Watch) bool { return w.Key == key })
}

func apply(s State, event domain.Event) State {
	switch e := event.(type) {
	case Armed:
		return s.arm(e)
	case Drafted:
		return s.update(e.Change, func(w *Watch) { w.Draft = true })
	case Readied:
		return s.update(e.Change, func(w *Watch) { w.Draft = false })
	case Stalled:
		return s.update(e.Change, func(w *Watch) { w.Status, w.Problem, w.Missing = IsRetrying, e.Reason, e.Missing })
	case Paused:
		return s.update(e.Change, func(w *Watch) { w.Status, w.Problem, w.Missing, w.LockedOut = IsPaused, e.Reason, false, e.Reason })
	case Resumed:
		return s.update(e.Change, become(IsWatching))
	case Merged:
		return s.update(e.Request.Ref, become(IsMerged)).update(e.Request.Ref, func(w *Watch) { w.Target = e.Request.TargetBranch })
	case Abandoned:
		return s.update(e.Request.Ref, become(IsAbandoned))
	case Cancelled:
		return s.update(e.Change, become(IsCancelled))
	}
	return s
}

func become(status Status) func(*Watch) {
	return func(w *Watch) { w.Status, w.Problem, w.Missing, w.LockedOut = status, "", false, "" }
}

// arm also asks for a check of the host's paused watches: one login serves them all.
func (s State) arm(e Armed) State {
	if s.Find(e.Change) == nil {
		s.Watches = slices.Concat(s.Watches, []*Watch{{Key: e.Change.Key(), Status: IsWatching, Change: e.Change, Place: e.Place, Since: e.At}})
	} else {
		s = s.update(e.Change, func(w *Watch) {
			w.Change, w.Place, w.Since = e.Change, e.Place, e.At
			if w.Ended() {
				w.Status, w.Draft, w.Target = IsWatching, false, ""
			}
		})
	}
	for i, w := range s.Watches {
		if w.Status == IsPaused && w.Change.Host == e.Change.Host {
			asked := *w
			asked.Since, s.Watches[i] = e.At, &asked
		}
	}
	return s
}

// update returns a state with a list of its own, in which one watch is edited.
func (s State) update(ref change.Ref, edit func(*Watch)) State {
	s.Watches = slices.Clone(s.Watches)
	if i := s.index(ref.Key()); i >= 0 {
		w := *s.Watches[i]
		edit(&w)
		s.Watches[i] = &w
	}
	return s
}
