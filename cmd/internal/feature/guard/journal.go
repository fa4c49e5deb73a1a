package guard

import (
	"cmp"
	"context"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/inspect"
	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/domain/journal/authorship"
	"docket/forge/local/worktree"
)

// Journal saves what commands destroy, and knows whose the uncommitted changes are.
type Journal interface {
	Owners
	// Allowed says that the acts of a call have been let through.
	Allowed(callID string, acts []classify.Act)
	// Use returns what such a call does to files.
	Use(s agent.Session, tool agent.ToolCall) inspect.Usage
	// Starting says that a script is about to run such acts. An error blocks them.
	Starting(ctx context.Context, acts []classify.Act) error
	// AfterJobs reports whether a background job of the agent's lives. If so, it calls
	// done once none does, or when it is given another.
	AfterJobs(done func()) bool
}

// Owners tells whose the uncommitted changes of a working tree are.
type Owners interface {
	Work(ctx context.Context, top string) (worktree.Work, error)
}

// Inspector classifies commands, and knows which deletions are too large for the journal.
var Inspector = inspect.Inspector{TooLarge: worktree.TooLarge}

// atStake notes what an act would destroy, and what of that cannot be saved.
func (v *survey) atStake(ctx context.Context, f *guard.Finding) {
	const files = classify.Edits | classify.Untracked | classify.Ignored
	if !f.Risk.Has(classify.Saveable | files) {
		return
	}
	dir := cmp.Or(f.Worktree, f.Dir, v.dir)
	if v.open(ctx, dir) == nil {
		f.Unsaved = []string{"its changes in " + dir}
		return
	} else if !f.Risk.Has(files) || f.Kind != classify.Discard {
		return
	}
	stake, err := worktree.AtStake(ctx, worktree.Call{Dir: dir, Footprint: inspect.Act(f.Act)})
	if err != nil { // It recurs when the journal saves.
		return
	}
	if f.Risk.Has(classify.Ignored) { // Those that are not saved are named.
		f.Risk = f.Risk&^classify.Ignored | classify.Untracked
	}
	if stake.Unsaved != "" {
		f.Unsaved = append(f.Unsaved, stake.Unsaved)
	}
	if len(stake.Folders) > 0 {
		f.Unsaved = append(f.Unsaved, "what tools have put in "+domain.Some(stake.Folders, 3))
	}
	if f.Dir != "" {
		f.Act = f.Counted(stake.Edited, stake.Untracked)
	}
}

// shares says whose the changes in each uncommitted file are.
func (s *surveyor) shares(ctx context.Context, top string) (map[domain.Path]authorship.Shares, error) {
	if s.owners == nil {
		return nil, nil
	}
	shares := map[domain.Path]authorship.Shares{}
	work, err := s.owners.Work(ctx, top)
	for _, file := range work.Files {
		shares[file.Path] = file.Shares
	}
	return shares, err
}

// stillToCome leaves out the arguments of a command that git's own hook reports,
// since by then it has changed the files.
func stillToCome(via string, acts []classify.Act) []classify.Act {
	if via != guard.ViaHook {
		return acts
	}
	acts = slices.Clone(acts)
	for i := range acts {
		acts[i].Args = nil
	}
	return acts
}
