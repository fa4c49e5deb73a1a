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

func (f *Flow) beginRun() {
	f.endRun()
	f.locked(func() { f.runs = append(f.runs, run{start: time.Now()}) })
}

func (f *Flow) endRun() {
	f.locked(func() {
		if last := len(f.runs) - 1; last >= 0 && f.runs[last].end.IsZero() {
			f.runs[last].end = time.Now()
		}
	})
}

// running reports whether the agent is at work at this very moment.
func (f *Flow) running() (running bool) {
	f.locked(func() { running = len(f.runs) > 0 && f.runs[len(f.runs)-1].end.IsZero() })
	return running
}

// touchedInRun tells the agent's environments from the user's, since the journal looks inside neither.
func (f *Flow) touchedInRun(top string, folder domain.Path) (touched bool) {
	info, err := os.Lstat(filepath.Join(top, string(folder)))
	f.locked(func() {
		touched = err == nil && slices.ContainsFunc(f.runs, func(r run) bool {
			return info.ModTime().After(r.start) && (r.end.IsZero() || info.ModTime().Before(r.end))
		})
	})
	return touched
}
