package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/inspect"
	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/journal"
	"docket/domain/lineage"
	"docket/domain/policy"
	"docket/forge/local/git"
	"docket/forge/local/worktree"
	"docket/projections/answer"
	"docket/projections/query"
)

func (j *Journal) mode() policy.Mode {
	mode, _ := policy.ParseMode(j.engine.Getenv(classify.ModeVariable)) // The guard reports a bad value.
	return mode
}

func (j *Journal) guarding() bool { return j.mode() != policy.Warning && j.mode() != policy.Off }

// Allowed says that the acts of a call have been let through.
func (j *Journal) Allowed(callID string, acts []classify.Act) {
	j.mu.Lock()
	defer j.mu.Unlock()
	c := j.callOf(callID)
	c.mayCommit, c.discards = slices.ContainsFunc(acts, classify.Act.MayCommit), slices.ContainsFunc(acts, discards)
}

func discards(act classify.Act) bool { return act.Risk.Has(classify.Saveable | classify.Ignored) }

// Starting says that one of the calls in progress is about to run acts that have
// been let through. What the call has written, and they would discard, is saved
// first. An error blocks them.
func (j *Journal) Starting(ctx context.Context, acts []classify.Act) (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, act := range acts {
		err = cmp.Or(err, j.starting(ctx, act))
	}
	return err
}

func (j *Journal) starting(ctx context.Context, act classify.Act) (err error) {
	recordings := []*worktree.Recording{j.between}
	for _, c := range j.calls {
		c.mayCommit, recordings = c.mayCommit || act.MayCommit(), append(recordings, c.recording)
	}
	recordings = slices.DeleteFunc(recordings, func(r *worktree.Recording) bool { return r == nil })
	if len(recordings) == 0 && j.failing {
		err = errors.New("the journal is not recording")
	}
	next := inspect.Act(act)
	for _, r := range recordings {
		steps, failed := j.steps.Learn(ctx, r, next, act.Kind == classify.Discard && act.Risk.Has(classify.Reflogs|classify.Outside))
		j.note("cannot log a step", j.record(ctx, steps, true))
		err = errors.Join(err, failed)
	}
	j.trouble(err)
	return j.refusal(err, err != nil && discards(act))
}

// reportCommits tells the user of the step's commits that nothing allowed.
func (j *Journal) reportCommits(ctx context.Context, step journal.Step, top string) error {
	if j.mode() == policy.Off {
		return nil
	}
	event := journal.Unpermitted{Step: step.ID}
	for _, part := range step.Parts {
		event.Commits = append(event.Commits, slices.DeleteFunc(slices.Clone(part.Commits), func(id string) bool { return j.accountedFor(ctx, id) })...)
	}
	if len(event.Commits) == 0 {
		return nil
	}
	event.Prints = printsOf(ctx, step, event.Commits)
	undo := "docket undo " + step.ID
	if !step.WhollyUnclear() {
		undo += " --unclear"
	}
	j.host.Notify(agent.Warning, fmt.Sprintf("Docket: %s, while the agent ran %s.\nUnless that was you, `%s` takes it back.", event, domain.Code(step.Call.Brief()), undo))
	return Record(ctx, j.engine, step, top, event)
}

// unguarded returns the prints of the step's commits if the guard, which would record them, is off.
func (j *Journal) unguarded(ctx context.Context, step journal.Step) []lineage.Print {
	if j.mode() != policy.Off || step.Call.Tool == journal.Background || step.Interrupted {
		return nil
	}
	var commits []string
	for _, part := range step.Parts {
		commits = append(commits, part.Commits...)
	}
	return printsOf(ctx, step, commits)
}

// printsOf returns those of some of the step's commits, oldest first, with what each replaces.
func printsOf(ctx context.Context, step journal.Step, commits []string) (prints []lineage.Print) {
	for _, part := range step.Parts {
		own := slices.DeleteFunc(slices.Clone(part.Commits), func(id string) bool { return !slices.Contains(commits, id) })
		slices.Reverse(own)
		var left []string
		for _, m := range part.Refs {
			if m.Drops {
				left = append(left, m.Before)
			}
		}
		if len(own) > 0 {
			prints = append(prints, (&git.Repo{Top: part.Top}).PrintsReplacing(ctx, own, left, part.To.Commit)...)
		}
	}
	return prints
}

// accountedFor reports whether the log says who allowed a commit, as it does of
// Docket's own and of another session's.
func (j *Journal) accountedFor(ctx context.Context, commit string) bool {
	store, err := j.engine.Store(ctx)
	if err != nil {
		return false
	}
	recorded, _ := answer.Recorded(ctx, query.Local(store), commit) // In doubt the user is told.
	return recorded
}
