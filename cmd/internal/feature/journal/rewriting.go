package journal

import (
	"context"

	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/domain/step"
	"docket/forge/local/worktree"
)

// Rewriting runs work of Docket's own that changes a branch's history, beginning
// with first. It returns the name of the step that this makes, or "".
func (j *Journal) Rewriting(ctx context.Context, top string, first step.Step, work func()) (name string) {
	j.mu.Lock()
	made := journal.Step{Session: j.session.ID, Turn: j.turn, Call: journal.Call{Tool: journal.Docket, Text: first.String()}}
	recording, err := j.steps.Begin(ctx, worktree.Call{Step: made, Dir: top, Footprint: footprintOf(first, top)})
	j.trouble(err)
	j.mu.Unlock()
	work()
	if recording == nil {
		return ""
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	ctx = context.WithoutCancel(ctx)
	steps, err := j.steps.End(ctx, recording)
	j.trouble(err)
	j.note("cannot log a step", j.record(ctx, steps, true))
	for _, made := range steps {
		name = made.ID
	}
	return name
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
