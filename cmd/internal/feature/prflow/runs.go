package prflow

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"docket/domain"
)

// run is a spell of the agent's work, by the clock that dates files. Its end is zero while it lasts.
type run struct{ start, end time.Time }

func (k *Keeper) beginRun() {
	k.endRun()
	k.locked(func() { k.runs = append(k.runs, run{start: time.Now()}) })
}

func (k *Keeper) endRun() {
	k.locked(func() {
		if last := len(k.runs) - 1; last >= 0 && k.runs[last].end.IsZero() {
			k.runs[last].end = time.Now()
		}
	})
}

// agentAtWork reports whether the agent is at work at this very moment.
func (k *Keeper) agentAtWork() (running bool) {
	k.locked(func() { running = len(k.runs) > 0 && k.runs[len(k.runs)-1].end.IsZero() })
	return running
}

// touchedInRun tells the agent's environments from the user's, since the journal looks inside neither.
func (k *Keeper) touchedInRun(top string, folder domain.Path) (touched bool) {
	info, err := os.Lstat(filepath.Join(top, string(folder)))
	k.locked(func() {
		touched = err == nil && slices.ContainsFunc(k.runs, func(r run) bool {
			return info.ModTime().After(r.start) && (r.end.IsZero() || info.ModTime().Before(r.end))
		})
	})
	return touched
}
