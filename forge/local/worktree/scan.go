package worktree

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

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
	// Stages says that those are known for some paths, although the reach is Refs.
	Stages bool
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
	// generation is the status's, or 0 if files that no sweep sees were looked at.
	generation uint64
	began      time.Time
	// watched holds the ignored folders that are swept all the same.
	watched map[domain.Path]bool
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
func (t *tree) scan(ctx context.Context, call footprint.Footprint, before bool) (*state, error) {
	s, err := t.glance(ctx, call.Reach)
	if err != nil {
		return nil, err
	}
	return s, t.fill(ctx, s, call, before)
}

// glance returns the state without its files.
func (t *tree) glance(ctx context.Context, reach footprint.Reach) (s *state, err error) {
	s = &state{Repo: t.Repo, Reach: reach, Files: map[domain.Path]file{}, began: time.Now()}
	if s.Head, err = t.readHead(ctx); err != nil || reach == footprint.Named {
		return s, err
	}
	var reading errgroup.Group
	renew := func(current bool, read func(context.Context) error) {
		if !current { // In an unchanged tree, waking another thread would be much of the cost.
			reading.Go(func() error { return read(ctx) })
		}
	}
	renew(t.refs.current(), t.renewRefs)
	renew(t.config.current(), t.renewConfig)
	if reach == footprint.Anything {
		renew(t.index.current(), t.renewIndex)
		err = t.refresh(ctx, s.Head, s.began)
	}
	err = cmp.Or(reading.Wait(), err)
	s.Refs, s.Config, s.generation = t.refs.value, t.config.value.settings, t.status.generation
	return s, err
}

// unchangedSince reports whether a glance shows that all is as it was.
func (s *state) unchangedSince(before *state) bool {
	return s.Reach == footprint.Anything && s.generation == before.generation && len(before.Operation) == 0 &&
		maps.Equal(s.Refs.Refs, before.Refs.Refs) && maps.Equal(s.Refs.Stash, before.Refs.Stash) && maps.Equal(s.Config, before.Config)
}

// fill adds the files to the state that glance has just returned.
func (t *tree) fill(ctx context.Context, s *state, call footprint.Footprint, before bool) error {
	switch s.Reach {
	case footprint.Named:
		return t.look(t.named(call.Writes), s.Files)
	case footprint.Refs:
		return t.noteStaged(ctx, s, call.Stages)
	case footprint.Nothing:
		return nil
	case footprint.Anything:
	}
	if !before {
		if err := t.confirm(ctx); err != nil {
			return err
		}
	}
	found, err := t.survey(ctx, s, call, before)
	if err != nil {
		t.listings = nil
		return err
	}
	t.cover(s, s.began)
	if s.Operation, err = t.readOperation(); err != nil {
		return err
	} else if len(s.Operation) > 0 {
		s.Rebasing = t.rebasing()
	}
	found = append(found, t.private(s)...)
	t.stampFromListings(found)
	s.Files = make(map[domain.Path]file, len(found)+len(t.listings))
	return t.look(found, s.Files)
}

func (t *tree) named(paths []string) (wanted []candidate) {
	for _, path := range paths {
		if p, inside := t.relative(path); inside {
			wanted = append(wanted, candidate{path: p, atRisk: true})
		}
	}
	return wanted
}

// survey fills in what git has said, and returns the paths to look at.
func (t *tree) survey(ctx context.Context, s *state, call footprint.Footprint, before bool) ([]candidate, error) {
	v := newSurvey(t, s, t.index.value, call, before)
	v.read(t.status.records)
	s.Inner = slices.DeleteFunc(s.Inner, func(p domain.Path) bool {
		_, found := at(t.abs(p))
		return !found
	})
	t.status.inner = slices.DeleteFunc(slices.Clone(s.Inner), s.ignores)
	err := v.addNamed(ctx)
	return v.wanted, err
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
