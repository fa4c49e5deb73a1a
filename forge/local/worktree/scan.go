package worktree

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/forge/local/git"
)

// state is a working tree at one moment, as far as a call can reach. Only Files
// may be changed: the other maps are shared.
type state struct {
	Repo  git.Repo
	Reach footprint.Reach
	Head  journal.Head
	// Files holds all that differs from HEAD, and whatever else was looked at.
	Files map[domain.Path]file
	// Index holds the entries of the paths that git status lists, and Committed HEAD's.
	Index, Committed names
	Flags            names
	// Unstaged holds the tracked files that differ from the index.
	Unstaged map[domain.Path]bool
	// Unseen holds the ignored and installed files and folders. Nothing is known of
	// them but what Files has. One that is false was listed whole.
	Unseen    map[domain.Path]bool
	Refs      refs
	Config    names
	Operation map[domain.Path]journal.Version
	// Rebasing is what was checked out when the rebase in progress began.
	Rebasing journal.Head

	// Inner lists the working trees inside this one.
	Inner []domain.Path

	// untracked lists, in order, those that are looked at, and installed the folders that are not.
	untracked, installed []domain.Path
	// tools holds the outermost folders of each kind but journal.Work.
	tools map[domain.Path]journal.Folder
}

func (s *state) isUntracked(p domain.Path) bool {
	_, found := slices.BinarySearch(s.untracked, p)
	return found
}

// entry returns what the index has for a path, given what HEAD has.
func (s *state) entry(p domain.Path, committed string) string {
	if staged, listed := s.Index[p]; listed {
		return s.flagged(p, staged)
	}
	return s.flagged(p, committed)
}

func (s *state) flagged(p domain.Path, entries string) string {
	if entries == "" || s.Flags[p] == "" {
		return entries
	}
	return entries + s.Flags[p] + "\n"
}

// ignores reports whether the path is one of Unseen, or inside one.
func (s *state) ignores(p domain.Path) bool {
	for ; p != "" && len(s.Unseen) > 0; p = parent(p) {
		if _, listed := s.Unseen[p]; listed {
			return true
		}
	}
	return false
}

// overlooked reports whether a path that Files lacks may have been there all the same.
func (s *state) overlooked(p domain.Path) bool {
	for ; p != ""; p = parent(p) {
		if f, looked := s.Files[p]; looked && !f.Mode.IsDir() {
			return false
		} else if unseen, listed := s.Unseen[p]; listed {
			return unseen
		}
	}
	return false
}

// scan notes the state, and saves the contents that only the working tree has.
// With before set, it also saves what the call is about to destroy.
func (t *tree) scan(ctx context.Context, call footprint.Footprint, before bool) (s *state, err error) {
	s = &state{Repo: t.Repo, Reach: call.Reach, Files: map[domain.Path]file{}}
	if s.Head, err = t.readHead(ctx); err != nil {
		return nil, err
	}
	switch call.Reach {
	case footprint.Named:
		return s, t.look(t.named(call.Writes), s.Files)
	case footprint.Refs:
		return s, t.scanRefs(ctx, s)
	}
	found, err := t.survey(ctx, s, call, before)
	if err != nil {
		return nil, err
	}
	s.Inner = slices.DeleteFunc(s.Inner, func(p domain.Path) bool {
		_, found := at(t.abs(p))
		return !found
	})
	s.Files = make(map[domain.Path]file, len(found))
	if s.Operation, err = t.readOperation(); err != nil {
		return nil, err
	}
	if len(s.Operation) > 0 {
		s.Rebasing = t.rebasing()
	}
	return s, t.look(found, s.Files)
}

func (t *tree) named(paths []string) (wanted []candidate) {
	for _, path := range paths {
		if p, inside := t.relative(path); inside {
			wanted = append(wanted, candidate{path: p, atRisk: true})
		}
	}
	return wanted
}

func (t *tree) scanRefs(ctx context.Context, s *state) error {
	var reading errgroup.Group
	reading.Go(func() (err error) { s.Refs, err = t.readRefs(ctx); return err })
	reading.Go(func() (err error) { s.Config, err = t.readConfig(ctx); return err })
	return reading.Wait()
}

// survey fills in what git knows, and returns the paths to look at.
func (t *tree) survey(ctx context.Context, s *state, call footprint.Footprint, before bool) ([]candidate, error) {
	var status string
	var ix index
	var reading errgroup.Group
	reading.Go(func() (err error) { ix, err = t.readIndex(ctx); return err })
	reading.Go(func() error { return t.scanRefs(ctx, s) })
	reading.Go(func() (err error) {
		status, err = t.git(ctx, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty")
		return err
	})
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	v := newSurvey(t, s, ix, call, before)
	v.read(records(status, nul))
	return v.wanted, v.addNamed(ctx)
}

// note takes in git status's record of a tracked path, and returns the path.
func (s *state) note(record string) domain.Path {
	if record[0] == 'u' {
		fields := strings.SplitN(record, " ", 11)
		p := domain.Path(fields[10])
		s.Committed[p] = entry(fields[4], fields[8], 0)
		s.Index[p] = entry(fields[3], fields[7], 1) + entry(fields[4], fields[8], 2) + entry(fields[5], fields[9], 3)
		return p
	}
	fields := strings.SplitN(record, " ", 9)
	p := domain.Path(fields[8])
	s.Committed[p], s.Index[p], s.Unstaged[p] = entry(fields[3], fields[6], 0), entry(fields[4], fields[7], 0), fields[1][1] != '.'
	if fields[1][1] == 'A' {
		s.Index[p] = intentToAdd + "\n"
	}
	return p
}
