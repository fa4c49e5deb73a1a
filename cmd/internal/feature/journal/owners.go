package journal

import (
	"context"
	"slices"

	"docket/domain"
	"docket/domain/journal"
	"docket/forge/local/worktree"
)

// Work sorts the uncommitted changes of a working tree by whose they are.
func (j *Journal) Work(ctx context.Context, top string) (worktree.Work, error) {
	return j.WorkSince(ctx, top)
}

// WorkSince is Work for an agent that goes on with that of earlier sessions.
func (j *Journal) WorkSince(ctx context.Context, top string, earlier ...string) (worktree.Work, error) {
	j.mu.Lock()
	j.catchUp(ctx)
	j.mu.Unlock()
	return j.steps.Work(ctx, top, append(slices.Clip(earlier), j.session.ID)...)
}

// Commits returns those that the agent has made in a working tree, in calls that have ended,
// and those of the agents of earlier sessions.
func (j *Journal) Commits(top string, earlier ...string) (map[string]bool, error) {
	return j.steps.Commits(top, append(slices.Clip(earlier), j.session.ID)...)
}

// Claim makes the unclear changes that the files have so far the agent's. Lines
// that are known to be the user's stay theirs.
func (j *Journal) Claim(ctx context.Context, top string, paths []domain.Path) error {
	return j.hand(ctx, top, journal.Claimed{Paths: paths})
}

// Give makes all the changes that the files have so far the agent's. Call it only on the user's word.
func (j *Journal) Give(ctx context.Context, top string, paths []domain.Path) error {
	return j.hand(ctx, top, journal.Claimed{Paths: paths, Given: true})
}

func (j *Journal) hand(ctx context.Context, top string, event journal.Claimed) error {
	if len(event.Paths) == 0 {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.catchUp(ctx)
	claim := j.steps.Claim
	if event.Given {
		claim = j.steps.Give
	}
	step, err := claim(ctx, top, j.session.ID, event.Paths)
	if err != nil {
		return err
	}
	return Record(ctx, j.engine, step, top, event)
}

// StepsOf returns what a call of the agent's present run has changed. It does no I/O.
func (j *Journal) StepsOf(callID string) []journal.Step {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.made[callID]
}

// During runs work of Docket's own that can change files, as a commit's hooks do.
// Those changes become unclear steps, whose ids it returns, where they would otherwise be the user's.
func (j *Journal) During(ctx context.Context, top, what string, work func() error) ([]string, error) {
	recording := j.beginOwn(ctx, top, what)
	err := work()
	return j.endOwn(ctx, recording), err
}

func (j *Journal) beginOwn(ctx context.Context, top, what string) *worktree.Recording {
	j.mu.Lock()
	defer j.mu.Unlock()
	made := journal.Step{Session: j.session.ID, Turn: j.turn, Call: journal.Call{Tool: journal.Docket, Text: what}}
	recording, err := j.steps.Begin(ctx, worktree.Call{Step: made, Dir: top, FilesOnly: true})
	j.trouble(err)
	return recording
}

func (j *Journal) endOwn(ctx context.Context, recording *worktree.Recording) (ids []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, step := range j.endRecording(context.WithoutCancel(ctx), recording) {
		ids = append(ids, step.ID)
	}
	return ids
}
