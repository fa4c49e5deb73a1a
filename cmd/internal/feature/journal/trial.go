package journal

import (
	"context"
	"slices"

	"docket/domain"
	"docket/domain/journal"
	"docket/forge/local/worktree"
)

// ErrNotRecording says that Try has not run its work.
var ErrNotRecording = domain.Refuse("not-recording", "The journal is not recording.")

// Try is During for work that may have to be taken back, and so does not run unrecorded.
func (j *Journal) Try(ctx context.Context, top, what string, work func() error) ([]string, error) {
	recording := j.beginOwn(ctx, top, what)
	if recording == nil {
		return nil, ErrNotRecording
	}
	err := work()
	return j.endOwn(ctx, recording), err
}

// Taken is what TakeBack did.
type Taken struct {
	// Undo is the id of its own step, if it changed anything.
	Undo  string
	Files []domain.Path
	// Left holds, by step, the other files that changed meanwhile. The user may have saved them.
	Left map[string][]domain.Path
}

// TakeBack undoes what those of the steps that still stand did to the files that are wanted.
func (j *Journal) TakeBack(ctx context.Context, top string, ids []string, wanted func(domain.Path) bool) (Taken, error) {
	history, err := j.steps.History(top)
	request, undone := worktree.Request{Top: top, History: history, Session: j.session.ID, Unclear: true}, history.Undone()
	taken := Taken{Left: map[string][]domain.Path{}}
	for _, step := range history {
		if slices.Contains(ids, step.ID) && !undone[step.ID] {
			request.Name, request.Steps = step.ID, append(request.Steps, taken.narrow(step, top, wanted))
		}
	}
	if err != nil || len(taken.Files) == 0 {
		return taken, err
	}
	outcome, err := j.steps.Undo(ctx, request)
	if domain.RefusalCode(err) == "nothing-to-restore" {
		return Taken{}, nil
	} else if err != nil {
		return Taken{}, err
	}
	taken.Undo, taken.Files = outcome.Step.ID, slices.Compact(slices.Sorted(slices.Values(taken.Files)))
	return taken, Record(ctx, j.engine, outcome.Step, top, outcome.Step.Event(top))
}

// narrow returns the step with only its changes to the wanted files.
func (t *Taken) narrow(step journal.Step, top string, wanted func(domain.Path) bool) journal.Step {
	step.Parts = slices.DeleteFunc(slices.Clone(step.Parts), func(p journal.Part) bool { return p.Top != top })
	for i, part := range step.Parts {
		step.Parts[i].Files = nil
		for _, c := range part.Files {
			if wanted(c.Path) {
				step.Parts[i].Files, t.Files = append(step.Parts[i].Files, c), append(t.Files, c.Path)
			} else if !c.Ignored {
				t.Left[step.ID] = append(t.Left[step.ID], c.Path)
			}
		}
	}
	return step
}

// Touched returns the files of a working tree that have changed during an agent's
// calls or jobs, and for each whether that was in this session.
func (j *Journal) Touched(ctx context.Context, top string) (map[domain.Path]bool, error) {
	j.mu.Lock()
	j.catchUp(ctx)
	j.mu.Unlock()
	history, err := j.steps.History(top)
	touched := map[domain.Path]bool{}
	for _, step := range history {
		if step.Call.Tool == journal.Docket || len(step.Undoes) > 0 {
			continue
		}
		for _, part := range step.Parts {
			for _, c := range part.Files {
				name := part.PathFrom(top, c.Path)
				touched[name] = touched[name] || step.Session == j.session.ID
			}
		}
	}
	return touched, err
}

// HasJobs reports whether a background job of the agent's lives.
func (j *Journal) HasJobs() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.between != nil
}
