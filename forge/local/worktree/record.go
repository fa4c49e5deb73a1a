package worktree

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/domain/journal/authorship"
	"docket/forge/local/git"
	"docket/forge/local/journalstore"
)

// mostTrees bounds the working trees that one call's steps can span.
const mostTrees = 64

// Call is a call to record.
type Call struct {
	// Step has what its steps begin with: the session, the turn and the call.
	Step      journal.Step
	Footprint footprint.Footprint
	// Dir is the session's folder.
	Dir string
	// Dictation is what a file tool was given to write, if that is known.
	Dictation authorship.Dictation
	// Read lists the files that the agent has read, from which it may copy.
	Read []string
	// FilesOnly leaves out what becomes of the index and the refs.
	FilesOnly bool
}

// Recording is a call in progress, with the working trees as they were before it.
type Recording struct {
	Call
	// Project is the top of the session's working tree, or "".
	Project string
	Began   time.Time
	States  []*state

	note *journalstore.Note
	// owes is set once another call has left changes for this one to record.
	owes bool
}

// Begin notes the state of the working trees that the call can reach. It returns
// nil if there are none. If the process dies before End, Recover ends the recording.
func (j *Journal) Begin(ctx context.Context, call Call) (*Recording, error) {
	project, repos := reached(call)
	if len(repos) == 0 {
		return nil, nil
	}
	release, err := j.hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	r := &Recording{Call: call, Project: project, Began: j.now()}
	if err := j.extend(ctx, r, repos); err != nil {
		return nil, err
	} else if err := j.writeNote(ctx, r); err != nil {
		return nil, err
	}
	j.open = append(j.open, r)
	return r, nil
}

// reached returns the top of the session's working tree, and those that a call runs in or names.
func reached(call Call) (project string, repos []git.Repo) {
	f := call.Footprint
	own, inside := around(call.Dir)
	if inside && f.Reach == footprint.Anything {
		repos = append(repos, own)
	}
	for _, place := range slices.Concat(f.Writes, f.Fills, f.Removes, f.Dirs) {
		repo, found := own, inside
		if place != call.Dir {
			repo, found = around(place)
		}
		if found && !slices.Contains(repos, repo) {
			repos = append(repos, repo)
		}
	}
	return own.Top, repos
}

// extend adds the states of the working trees, and of those inside them, that the recording lacks.
func (j *Journal) extend(ctx context.Context, r *Recording, repos []git.Repo) error {
	for i := 0; i < len(repos) && len(r.States) < mostTrees; i++ {
		if r.stateOf(repos[i].Top) != nil {
			continue
		}
		t := j.tree(repos[i])
		s, err := t.scan(ctx, r.Footprint, true)
		if _, broken := errors.AsType[*git.Error](err); broken && i > 0 && ctx.Err() == nil {
			continue // A repository that git cannot read must not cost the others their record.
		} else if err != nil {
			return err
		}
		r.States = append(r.States, s)
		for _, p := range s.Inner {
			if inner, found := at(t.abs(p)); found {
				repos = append(repos, inner)
			}
		}
	}
	return nil
}

func (r *Recording) stateOf(top string) *state {
	if i := slices.IndexFunc(r.States, func(s *state) bool { return s.Repo.Top == top }); i >= 0 {
		return r.States[i]
	}
	return nil
}

// End stores and returns what has changed: one step, or none.
func (j *Journal) End(ctx context.Context, r *Recording) ([]journal.Step, error) {
	release, err := j.hold(ctx)
	if err != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.drop(r)
		return nil, err
	}
	defer release()
	defer j.drop(r)
	return j.cut(ctx, r, everything)
}

// Skip ends the recording of a call that never ran. That makes no step, unless
// changes were taken for the call's meanwhile, which are unclear after all.
func (j *Journal) Skip(ctx context.Context, r *Recording) ([]journal.Step, error) {
	j.mu.Lock()
	owes := r.owes
	if !owes {
		j.drop(r)
	}
	j.mu.Unlock()
	if !owes {
		return nil, nil
	}
	return j.Doubt(ctx, r)
}

// Doubt ends the recording of a call that may not have run, so all changes are unclear.
func (j *Journal) Doubt(ctx context.Context, r *Recording) ([]journal.Step, error) {
	j.mu.Lock()
	r.Footprint = footprint.Footprint{Reach: r.Footprint.Reach}
	j.mu.Unlock()
	return j.End(ctx, r)
}

func (j *Journal) drop(r *Recording) {
	j.open = slices.DeleteFunc(j.open, func(other *Recording) bool { return other == r })
	r.note.Done()
}

// Learn tells a recording of a git command that its call is about to run. What the
// call has written and that command would discard becomes a step first. With purges
// set, the command deletes git's unreachable objects, so all changes so far do.
func (j *Journal) Learn(ctx context.Context, r *Recording, next footprint.Footprint, purges bool) ([]journal.Step, error) {
	release, err := j.hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if !slices.Contains(j.open, r) || r.Footprint.Reach != footprint.Anything {
		return nil, nil
	}
	var steps []journal.Step
	if purges {
		steps, err = j.cut(ctx, r, everything)
	} else if next.Git.Do(footprint.Rewrites|footprint.Cleans) || len(next.Deletes) > 0 {
		steps, err = j.cut(ctx, r, selection{next: &next})
	}
	r.Footprint = r.Footprint.Merge(next)
	if err == nil {
		_, repos := reached(Call{Dir: r.Dir, Footprint: next})
		err = j.extend(ctx, r, repos)
	}
	if err == nil {
		err = j.writeNote(ctx, r)
	}
	return steps, err
}

// absorb makes a state begin after the part, which has been recorded.
func (s *state) absorb(p journal.Part, after *state) {
	for _, c := range p.Files {
		if known, looked := s.Files[c.Path]; looked && known.Version == c.Before || !looked && s.Reach == footprint.Anything {
			s.Files[c.Path] = after.Files[c.Path]
		}
	}
	if s.Reach == footprint.Named {
		return
	}
	s.Refs.Refs, s.Refs.Stash, s.Config = moved(s.Refs.Refs, p.Refs), moved(s.Refs.Stash, p.Stash), moved(s.Config, p.Config)
	if s.Head != p.From || p.From == p.To && len(p.Index)+len(p.Operation) == 0 {
		return
	}
	s.Head = p.To
	if after.Reach == footprint.Anything {
		s.Index, s.Committed, s.Flags = after.Index, after.Committed, after.Flags
		s.Operation, s.Rebasing = after.Operation, after.Rebasing
	}
}

// moved returns the names after those of the moves that start from them.
func moved(all names, moves []journal.Move) names {
	if len(moves) == 0 {
		return all
	}
	next := names{}
	maps.Copy(next, all)
	for _, m := range moves {
		if next[m.Name] == m.Before {
			next[m.Name] = m.After
		}
	}
	maps.DeleteFunc(next, func(_ domain.Path, value string) bool { return value == "" })
	return next
}

// adopt takes from a later state the files that this one could not see or save.
func (s *state) adopt(later *state) {
	missed := maps.Clone(later.Files)
	maps.DeleteFunc(missed, func(p domain.Path, f file) bool {
		known, looked := s.Files[p]
		if looked {
			return !known.Unsaved || !known.same(f)
		}
		return !s.overlooked(p)
	})
	maps.Copy(s.Files, missed)
}
