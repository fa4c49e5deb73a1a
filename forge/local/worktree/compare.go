package worktree

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/forge/local/git"
)

// compare returns what has changed between two states, the later of which is the present.
func (t *tree) compare(ctx context.Context, before, after *state) (p journal.Part, err error) {
	p = journal.Part{Top: t.Top, From: before.Head, To: after.Head}
	if before.Reach == footprint.Named {
		p.From = p.To
	} else {
		compareRefs(&p, before, after)
	}
	var moved []journal.Move
	if before.Reach == footprint.Anything || before.Stages {
		if moved, err = t.trackedChanges(ctx, before, after); err != nil {
			return p, err
		}
	}
	was, is := committedEntries(before, after, moved)
	p.Index, p.Operation = compareIndex(before, after, was, is), journal.Changes(before.Operation, after.Operation)
	if before.Stages {
		return p, nil
	} else if err := t.lookAgain(before, after, was); err != nil {
		return p, err
	}
	p.Files, err = t.compareFiles(ctx, before, after, was)
	return p, err
}

// trackedChanges lists HEAD's entries for the paths that git status need not show in
// either state: those in which the commits differ, and those whose flags do.
func (t *tree) trackedChanges(ctx context.Context, before, after *state) ([]journal.Move, error) {
	var flagged []domain.Path
	for p := range before.Flags {
		if before.Files[p].IsFile() && after.Flags[p] != before.Flags[p] {
			flagged = append(flagged, p)
		}
	}
	entries, err := t.entries(ctx, after.Head.Commit, flagged)
	var moves []journal.Move
	for p, entry := range entries {
		moves = append(moves, journal.Move{Name: p, Before: entry, After: entry})
	}
	moved, failed := t.treeDiff(ctx, before.Head.Commit, after.Head.Commit)
	return append(moves, moved...), cmp.Or(err, unlessGone(ctx, failed))
}

// unlessGone passes over git's failure to read a commit, which the call may have
// deleted for good. All else is still worth recording.
func unlessGone(ctx context.Context, err error) error {
	if git.ExitCode(err) > 0 {
		return ctx.Err()
	}
	return err
}

func compareRefs(p *journal.Part, before, after *state) {
	p.Refs = slices.DeleteFunc(journal.Moves(before.Refs.Refs, after.Refs.Refs), func(m journal.Move) bool {
		return before.Refs.Elsewhere[m.Name] != "" && m.After != "" || after.Refs.Elsewhere[m.Name] != ""
	})
	p.Config, p.Stash = journal.Moves(before.Config, after.Config), journal.Moves(before.Refs.Stash, after.Refs.Stash)
	order := slices.Concat(before.Refs.StashOrder, after.Refs.StashOrder)
	slices.SortFunc(p.Stash, func(a, b journal.Move) int { return slices.Index(order, a.Name) - slices.Index(order, b.Name) })
}

// committedEntries returns what each state's HEAD has at the tracked paths that may have changed.
func committedEntries(before, after *state, moved []journal.Move) (was, is names) {
	was = names{}
	maps.Copy(was, before.Committed)
	maps.Copy(was, after.Committed)
	is = maps.Clone(was)
	for _, m := range moved {
		was[m.Name], is[m.Name] = m.Before, m.After
	}
	return was, is
}

func compareIndex(before, after *state, was, is names) []journal.Move {
	from, to := names{}, names{}
	for p := range was {
		from[p], to[p] = before.entry(p, was[p]), after.entry(p, is[p])
	}
	return journal.Moves(from, to)
}

// lookAgain looks at the paths that were of interest before, and no longer are.
func (t *tree) lookAgain(before, after *state, tracked names) error {
	var missing []candidate
	for p := range before.Files {
		if _, seen := after.Files[p]; !seen {
			missing = append(missing, candidate{path: p, worth: untracked})
		}
	}
	for p := range tracked {
		_, seenBefore := before.Files[p]
		if _, seen := after.Files[p]; !seen && !seenBefore {
			missing = append(missing, candidate{path: p, worth: committed})
		}
	}
	slices.SortFunc(missing, func(a, b candidate) int { return cmp.Compare(a.path, b.path) })
	return t.look(missing, after.Files)
}

func (t *tree) compareFiles(ctx context.Context, before, after *state, tracked names) (changes []journal.Change, err error) {
	var unknown []domain.Path
	for p, now := range after.Files {
		was, looked := before.Files[p]
		switch {
		case looked && was.same(now):
		case looked && !was.Unsaved:
			changes = append(changes, journal.Change{Path: p, Before: was.Version, After: now.Version})
		case before.Reach == footprint.Anything || looked:
			unknown = append(unknown, p)
		}
	}
	more, err := t.compareWithCommit(ctx, before, after, unknown, tracked)
	changes = append(changes, more...)
	for i, c := range changes {
		changes[i].Ignored = tracked[c.Path] == "" && (before.ignores(c.Path) || !c.Before.Exists() && after.ignores(c.Path))
	}
	slices.SortFunc(changes, func(a, b journal.Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes, err
}

// compareWithCommit handles the paths whose earlier content the store was not given.
// Most were as HEAD had them, or not there at all.
func (t *tree) compareWithCommit(ctx context.Context, before, after *state, paths []domain.Path, tracked names) (changes []journal.Change, err error) {
	clean, err := t.cleanEntries(ctx, before, after, paths, tracked)
	if err != nil {
		return nil, err
	}
	versions, err := t.checkOut(ctx, clean)
	for _, p := range paths {
		c := journal.Change{Path: p, Before: before.Files[p].Version, After: after.Files[p].Version}
		if v, wasClean := versions[p]; wasClean {
			c.Before = withModeOf(v, cmp.Or(c.Before, c.After))
		}
		unknown := !c.Before.Exists() && (c.After.Mode.IsDir() || before.overlooked(p) || within(p, before.Inner))
		if c.Before != c.After && !unknown {
			changes = append(changes, c)
		}
	}
	return changes, err
}

// cleanEntries returns HEAD's entries for those of the paths whose files were as it has them.
func (t *tree) cleanEntries(ctx context.Context, before, after *state, paths []domain.Path, tracked names) (names, error) {
	var unlisted []domain.Path
	for _, p := range paths {
		if _, listed := tracked[p]; !listed && !after.isUntracked(p) && !after.Files[p].Mode.IsDir() && before.Reach == footprint.Anything {
			unlisted = append(unlisted, p)
		}
	}
	clean, err := t.entries(ctx, before.Head.Commit, unlisted)
	for _, p := range paths {
		_, dirty := before.Index[p]
		clean[p] = cmp.Or(clean[p], tracked[p])
		if dirty || len(blobs(clean[p])) == 0 || before.Flags[p] != "" {
			delete(clean, p)
		}
	}
	return clean, unlessGone(ctx, err)
}

// withModeOf gives a version from git the permissions that git does not record.
func withModeOf(v, onDisk journal.Version) journal.Version {
	if v.Mode.IsRegular() && onDisk.IsFile() && onDisk.Mode.IsRegular() && v.Mode&0o100 == onDisk.Mode&0o100 {
		v.Mode = onDisk.Mode
	}
	return v
}

func within(p domain.Path, folders []domain.Path) bool {
	return slices.ContainsFunc(folders, func(folder domain.Path) bool { return strings.HasPrefix(string(p), string(folder)+"/") })
}
