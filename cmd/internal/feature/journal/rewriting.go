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

func footprintOf(s step.Step, top string) footprint.Footprint {
	reach, does := footprint.Anything, footprint.MovesHead|footprint.Stages
	switch w := s.Rewrite; {
	case w == nil: // The end of a merge brings back what git stashed for it.
		does |= footprint.Stashes | footprint.Unstashes
	case len(w.Files) > 0:
		does |= footprint.Rewrites
	case len(w.Changes) == 0:
		reach = footprint.Refs
	}
	return footprint.Footprint{Reach: reach, Dirs: []string{top}, Git: footprint.Runs{{Top: top, Does: does}}}
}
