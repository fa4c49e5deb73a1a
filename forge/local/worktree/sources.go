package worktree

import (
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"os"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
)

const (
	mostSources = 16
	mostStashes = 8
	// largestSource is the size past which a file that was only read is not searched for copied lines.
	largestSource = 256 << 10
)

// noteSources notes the files from which the part's new lines may have come.
func (t *tree) noteSources(ctx context.Context, p *journal.Part, before *state, call Call) error {
	noted := map[domain.Path]bool{}
	for _, c := range p.Files {
		noted[c.Path] = true
	}
	if len(noted) == 0 {
		return nil
	}
	t.noteNamed(p, before, call.Footprint.Mentions, noted)
	return cmp.Or(t.noteRead(p, call.Read, noted), t.noteStashed(ctx, p, before, call.Footprint))
}

// noteNamed notes the uncommitted files that the call names, and those of which it made an exact copy.
func (t *tree) noteNamed(p *journal.Part, before *state, mentions footprint.Patterns, noted map[domain.Path]bool) {
	written := map[string]bool{}
	for _, c := range p.Files {
		written[c.After.ID] = c.After.Saved()
	}
	mentioned := 0
	for name, f := range before.Files {
		if !f.Saved() || noted[name] {
			continue
		} else if !written[f.ID] {
			if mentioned == mostSources || len(mentions) == 0 || !mentions.Match(t.abs(name)) {
				continue
			}
			mentioned++
		}
		p.Sources, written[f.ID], noted[name] = append(p.Sources, journal.Change{Path: name, Before: f.Version}), false, true
	}
}

// noteRead notes, of the files that the agent has read, those that have most of the new lines.
func (t *tree) noteRead(p *journal.Part, read []string, noted map[domain.Path]bool) error {
	wanted := slices.DeleteFunc(t.named(read), func(c candidate) bool { return noted[c.path] })
	if len(wanted) == 0 {
		return nil
	}
	added, shared := t.linesAdded(p.Files...), map[domain.Path]int{}
	for _, c := range wanted {
		shared[c.path] = t.outlineOf(c.path).overlap(added)
	}
	maps.DeleteFunc(t.outlines, func(name domain.Path, _ outline) bool { return !slices.Contains(read, t.abs(name)) })
	wanted = slices.DeleteFunc(wanted, func(c candidate) bool { return shared[c.path] == 0 })
	slices.SortStableFunc(wanted, func(a, b candidate) int { return shared[b.path] - shared[a.path] })
	wanted, found := wanted[:min(len(wanted), mostSources/2)], map[domain.Path]file{}
	err := t.look(wanted, found)
	for _, c := range wanted {
		if f := found[c.path]; f.Saved() {
			p.Sources = append(p.Sources, journal.Change{Path: c.path, Before: f.Version})
		}
	}
	return err
}

// outline is the digests of a file's lines, in order.
type outline struct {
	stamp   stamp
	digests []uint64
}

var outlineSeed = maphash.MakeSeed()

// digests holds the length of each line that is not blank, by its digest.
func digests(text string) map[uint64]int {
	lengths := map[uint64]int{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lengths[maphash.String(outlineSeed, line)] = len(line)
		}
	}
	return lengths
}

func (t *tree) outlineOf(p domain.Path) outline {
	s := stampOf(t.abs(p))
	if s != t.outlines[p].stamp && s.isFile() && s.Size <= largestSource {
		content, _ := os.ReadFile(t.abs(p)) // The agent cannot have read it either.
		t.outlines[p] = outline{s, slices.Sorted(maps.Keys(digests(string(content))))}
	}
	return t.outlines[p]
}

// overlap returns the length of the lines that both have, or 0 if it is only a small part of the file.
func (o outline) overlap(lines map[uint64]int) (length int) {
	const least = 40
	count := 0
	for digest, n := range lines {
		if _, found := slices.BinarySearch(o.digests, digest); found {
			length, count = length+n, count+1
		}
	}
	if length < least && count < len(o.digests) {
		return 0
	}
	return length
}

// linesAdded returns the digests of the new lines of the first few changes.
func (t *tree) linesAdded(changes ...journal.Change) map[uint64]int {
	added := map[uint64]int{}
	for _, c := range changes[:min(len(changes), mostSources)] {
		before, _ := textOf(t.store, c.Before)
		after, _ := textOf(t.store, c.After)
		had := digests(before)
		for digest, n := range digests(after) {
			if had[digest] == 0 {
				added[digest] = n
			}
		}
	}
	return added
}

// stashed returns, for each path in the stash entries that the call may have read, the newest that has it.
func (t *tree) stashed(ctx context.Context, p journal.Part, before *state, call footprint.Footprint) map[domain.Path]string {
	if !call.GitIn(t.Top).Do(footprint.Unstashes) {
		return nil
	}
	var entries []domain.Path
	for _, m := range p.Stash {
		entries = append(entries, m.Name)
	}
	holders := map[domain.Path]string{}
	for _, id := range append(entries, before.Refs.StashOrder[:min(len(before.Refs.StashOrder), mostStashes)]...) {
		out, _ := t.git(ctx, "stash", "show", "--include-untracked", "--name-only", "--no-renames", "-z", string(id)) // In doubt it is unclear.
		for _, name := range records(out, nul) {
			holders[domain.Path(name)] = cmp.Or(holders[domain.Path(name)], string(id))
		}
	}
	return holders
}

// noteStashed notes the stashed versions of the files that the call also wrote itself.
func (t *tree) noteStashed(ctx context.Context, p *journal.Part, before *state, call footprint.Footprint) error {
	written := slices.DeleteFunc(slices.Clone(p.Files), func(c journal.Change) bool { return c.Cause != journal.Written })
	if len(written) == 0 {
		return nil
	}
	holders, byEntry := t.stashed(ctx, *p, before, call), map[string][]domain.Path{}
	for _, c := range written {
		if id := holders[c.Path]; id != "" {
			byEntry[id], byEntry[id+"^3"] = append(byEntry[id], c.Path), append(byEntry[id+"^3"], c.Path) // That parent has the untracked files.
		}
	}
	for commit, paths := range byEntry {
		versions, err := t.committed(ctx, commit, paths)
		if err := unlessGone(ctx, err); err != nil {
			return err
		}
		for name, v := range versions {
			p.Stashed = append(p.Stashed, journal.Change{Path: name, Before: v})
		}
	}
	return nil
}
