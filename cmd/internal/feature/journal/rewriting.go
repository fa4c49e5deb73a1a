package journal

import (
	"context"

	"docket/domain/command/footprint"
	"docket/domain/step"
)

// Rewriting runs work of Docket's own that changes a branch's history, beginning
// with first. It returns the name of the step that this makes, or "".
func (j *Journal) Rewriting(ctx context.Context, top string, first step.Step, work func()) (name string) {
	return j.undoably(ctx, top, first, footprintOf(first, top), work)
}

// footprintOf spares a look at every file if the step changes none, and few entries of the index.
func footprintOf(s step.Step, top string) footprint.Footprint {
	const few = 100
	f := footprint.Footprint{Dirs: []string{top}, Git: footprint.Runs{{Top: top, Does: footprint.MovesHead | footprint.Stages}}}
	switch w, taken := s.Rewrite, filesTaken(s, top); {
	case w == nil: // The end of a merge brings back what git stashed for it.
		f.Git[0].Does |= footprint.Stashes | footprint.Unstashes
	case len(w.Files) > 0:
		f.Git[0].Does |= footprint.Rewrites
	case len(taken) <= few && len(w.Hooks) == 0:
		f.Reach, f.Stages = footprint.Refs, taken
	}
	return f
}

func filesTaken(s step.Step, top string) (files []string) {
	for _, c := range step.CommitsOf([]step.Step{s}) {
		for _, f := range c.Files {
			for _, name := range f.Paths() {
				files = append(files, top+"/"+string(name))
			}
		}
	}
	return files
}
