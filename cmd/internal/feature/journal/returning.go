package journal

import (
	"context"
	"slices"

	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/domain/step"
	"docket/forge/local/worktree"
)

// Returning runs the clean-up after a merge, with the branch current checked out.
// It returns the name of the step that this makes, or "".
func (j *Journal) Returning(ctx context.Context, top, current string, back step.Return, work func()) (name string) {
	run, reach := footprint.Run{Top: top, Does: footprint.MovesRefs, Words: []string{back.Branch, back.Target.Branch}}, footprint.Refs
	if slices.Contains(run.Words, current) {
		run.Does, reach = run.Does|footprint.Stages|footprint.Rewrites|footprint.MovesHead, footprint.Anything
	}
	return j.undoably(ctx, top, step.Step{Return: &back}, footprint.Footprint{Reach: reach, Dirs: []string{top}, Git: footprint.Runs{run}}, work)
}

// undoably records work whose changes are certain as far as moves names them.
func (j *Journal) undoably(ctx context.Context, top string, first step.Step, moves footprint.Footprint, work func()) (name string) {
	j.mu.Lock()
	made := journal.Step{Session: j.session.ID, Turn: j.turn, Call: journal.Call{Tool: journal.Docket, Text: first.String()}}
	recording, err := j.steps.Begin(ctx, worktree.Call{Step: made, Dir: top, Footprint: moves})
	j.trouble(err)
	j.mu.Unlock()
	work()
	for _, id := range j.endOwn(ctx, recording) {
		name = id
	}
	return name
}
