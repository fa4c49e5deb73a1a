package herald

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/feature/journal"
	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
)

// takeBackIfDeclined is for a run that ends. One that was interrupted, or whose
// approved step failed, keeps the hooks' edits, so that it can be resumed as it was.
func (h *Herald) takeBackIfDeclined(ctx context.Context, r *run, outcome herald.Outcome) {
	if outcome != herald.Interrupted && (outcome == herald.Cancelled || !r.State().Proposal.Stopped()) {
		h.takeBackTrial(ctx, r)
	}
}

// takeBackTrial undoes what the hooks edited for those of the proposal's commits that were not made.
func (h *Herald) takeBackTrial(ctx context.Context, r *run) {
	h.takeBackSteps(ctx, r, r.State().Proposal.Remaining())
}

func (h *Herald) takeBackSteps(ctx context.Context, r *run, proposed []step.Step) {
	commits := step.CommitsOf(proposed)
	var steps []string
	for _, c := range commits {
		steps = append(steps, c.Trial.Steps...)
	}
	if taken := h.takeBack(ctx, r, steps, commits); taken.Undo != "" {
		// In the conversation, since the model must know too.
		text := fmt.Sprintf("Herald undid the hooks' edits to %s. `docket undo %s` brings them back.", domain.Code(domain.Some(taken.Files, 3)), taken.Undo)
		if h.show(context.WithoutCancel(ctx), text) != nil {
			h.warn(text)
		}
	}
}

// takeBack undoes the steps in the commits' files. It leaves alone those that may hold the user's work, and names them.
func (h *Herald) takeBack(ctx context.Context, r *run, steps []string, commits []step.Commit) (taken journal.Taken) {
	steps = slices.DeleteFunc(steps, func(id string) bool {
		_, handled := r.takenBack.LoadOrStore(id, true)
		return handled
	})
	if len(steps) == 0 {
		return taken
	}
	ctx = context.WithoutCancel(ctx)
	paths := r.restorable(ctx, commits)
	var err error
	h.excusing(ctx, func() {
		taken, err = h.journal.TakeBack(ctx, r.actor.Repo.Top, steps, func(file domain.Path) bool { return paths[file] })
	})
	if err != nil {
		h.warn("The hooks' edits stay. " + err.Error())
	}
	for _, id := range slices.Sorted(maps.Keys(taken.Left)) {
		h.warn(fmt.Sprintf("%s also changed while the hooks ran. Unless that was you, `docket undo %s` takes it back.", domain.Some(taken.Left[id], 3), id))
	}
	return taken
}

// restorable returns the commits' files, but for those that the user may have saved or has committed.
func (r *run) restorable(ctx context.Context, commits []step.Commit) map[domain.Path]bool {
	if len(commits) == 0 {
		return nil
	}
	theirs, _ := r.actor.Repo.CommittedSince(ctx, commits[0].Base) // A branch without commits has none.
	for _, c := range commits {
		theirs = append(theirs, c.Trial.Unsure...)
	}
	paths := pathsOf(commits)
	for _, file := range theirs {
		delete(paths, file)
	}
	return paths
}

func pathsOf(commits []step.Commit) map[domain.Path]bool {
	paths := map[domain.Path]bool{}
	for _, c := range commits {
		for _, f := range c.Files {
			paths[f.Path], paths[f.From] = true, true
		}
		for _, edited := range c.Trial.Edited {
			paths[edited] = true
		}
	}
	return paths
}

// beforeTool gives a model that turns to other work the files as it last knew them.
func (h *Herald) beforeTool(ctx context.Context, s agent.Session, call agent.ToolCall) error {
	if strings.HasPrefix(call.Name, "herald_") {
		h.call.Store(&call.ID)
		return nil
	}
	if r, err := h.active(); err == nil && r.State().Heeded && r.State().Approval == nil && !r.performing.Load() {
		h.takeBackTrial(ctx, r)
	}
	h.watchSetup(ctx, s, call)
	return nil
}
