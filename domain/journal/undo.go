package journal

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"docket/domain"
)

// Names holds git's named things of one sort, in the form of a Move's values.
type Names map[domain.Path]string

// Present is a working tree as it is now.
type Present struct {
	Head                       Head
	Index, Refs, Stash, Config Names
	// Elsewhere holds the folder of each branch that another worktree has checked out.
	Elsewhere Names
	Operation map[domain.Path]Version
	File      func(domain.Path) Version
	// Merge applies the difference from base to theirs to ours, if that is clean.
	Merge func(base, ours, theirs Version) (Version, bool)
	// CommittedSince reports whether a path differs between a commit and HEAD.
	CommittedSince func(commit string, p domain.Path) bool
}

// Plan is what an undo takes in one working tree.
type Plan struct {
	// Part leads from the present to the result.
	Part
	// Obstacles say what is in the way. With any, nothing may be changed.
	Obstacles []string
	// Notes say where the result differs from how things were.
	Notes []string
	// Unsaved lists the files that cannot come back.
	Unsaved []domain.Path
}

// Undo plans to reverse the parts, newest first, and to keep all that came later.
// Commits that cannot go back on their branch get a new one, named after rescue.
func Undo(now Present, parts []Part, rescue string) Plan {
	u := undoing{Present: now, rescue: rescue, files: map[domain.Path]Version{}, ignored: map[domain.Path]bool{}}
	u.Index, u.Refs, u.Stash, u.Config = maps.Clone(now.Index), maps.Clone(now.Refs), maps.Clone(now.Stash), maps.Clone(now.Config)
	u.Operation = maps.Clone(now.Operation)
	for _, p := range parts {
		u.reverse(p)
	}
	files := u.fileChanges()
	plan := u.plan
	plan.Top, plan.From, plan.To, plan.Files = parts[0].Top, now.Head, u.Head, files
	plan.Operation = Changes(now.Operation, u.Operation)
	plan.Index, plan.Refs, plan.Config = Moves(now.Index, u.Index), Moves(now.Refs, u.Refs), Moves(now.Config, u.Config)
	plan.Stash = Moves(now.Stash, u.Stash)
	slices.SortStableFunc(plan.Stash, func(a, b Move) int { return slices.Index(u.stashOrder, a.Name) - slices.Index(u.stashOrder, b.Name) })
	plan.Obstacles = slices.Compact(plan.Obstacles)
	return plan
}

// undoing is the working tree as it would be after the parts reversed so far.
type undoing struct {
	Present
	plan       Plan
	rescue     string
	files      map[domain.Path]Version
	ignored    map[domain.Path]bool
	stashOrder []domain.Path
}

func (u *undoing) obstacle(format string, args ...any) {
	u.plan.Obstacles = append(u.plan.Obstacles, fmt.Sprintf(format, args...))
}

func (u *undoing) reverse(p Part) {
	was := u.Head
	u.reverseOperation(p)
	u.reverseHead(p)
	for _, c := range p.Files {
		u.reverseFile(c)
	}
	for _, m := range p.Index { // What was staged or committed later stays.
		if u.Index[m.Name] == m.After && (was.Commit == p.To.Commit || !u.CommittedSince(p.To.Commit, m.Name) && p.From.Commit == p.To.Commit) {
			u.Index[m.Name] = m.Before
		}
	}
	for _, m := range p.Stash {
		if u.Stash[m.Name] == m.After {
			u.Stash[m.Name], u.stashOrder = m.Before, append(u.stashOrder, m.Name)
		}
	}
	for _, m := range p.Config {
		if u.Config[m.Name] == m.After {
			u.Config[m.Name] = m.Before
		}
	}
	u.plan.Staged, u.plan.Folders = append(u.plan.Staged, p.Staged...), append(u.plan.Folders, p.Folders...)
}

// reverseOperation resumes a merge or rebase that the part ended, or ends one that it began.
func (u *undoing) reverseOperation(p Part) {
	atThatPoint := len(p.Operation) > 0 && u.Head == p.To && !slices.ContainsFunc(p.Operation, func(c Change) bool { return u.Operation[c.Path] != c.After })
	inProgress := slices.ContainsFunc(slices.Collect(maps.Values(u.Operation)), Version.Exists)
	began := slices.ContainsFunc(p.Operation, func(c Change) bool { return !c.Before.Exists() })
	switch {
	case atThatPoint && (!inProgress || slices.ContainsFunc(p.Operation, func(c Change) bool { return c.After.Exists() })):
		for _, c := range p.Operation {
			u.Operation[c.Path] = c.Before
		}
	case inProgress && (p.From != p.To || len(p.Operation) > 0):
		u.obstacle("a merge, rebase or cherry-pick is in progress; finish or abort it, as git status explains")
	case began:
		u.obstacle("the merge, rebase or cherry-pick that it began has ended since; undo the step that ended it")
	}
}

func (u *undoing) reverseHead(p Part) {
	was := u.Head
	switch {
	case p.Switches() && u.Head == p.To:
		u.Head = p.From
	case p.Switches() && u.Head != p.From:
		u.obstacle("it left %s checked out, and there have been commits or a switch since", p.To)
	case !p.Switches() && p.From != p.To && u.Head.Branch != p.To.Branch:
		u.obstacle("it changed the branch %[1]s, which is not checked out; run `git switch %[1]s`", p.To)
	}
	for _, m := range p.Refs {
		u.reverseRef(m, p, was)
	}
	if u.Head.Branch == "" {
		return
	}
	u.Head.Commit = u.Refs[domain.Path(u.Head.Branch)]
	if other := u.Elsewhere[domain.Path(u.Head.Branch)]; u.Head.Branch != was.Branch && (other != "" || u.Head != p.From) {
		u.obstacle("the branch %s has since moved, or been checked out in another worktree", u.Head)
	}
}

func (u *undoing) reverseRef(m Move, p Part, was Head) {
	name, now := ShortRef(string(m.Name)), u.Refs[m.Name]
	switch {
	case now == m.Before:
	case now == m.After && u.Elsewhere[m.Name] != "":
		u.obstacle("the branch %s is checked out in %s", name, u.Elsewhere[m.Name])
	case now == m.After && string(m.Name) == was.Branch && !p.checksOut(m):
		u.obstacle("the branch %s is checked out now; switch to another", name)
	case now == m.After:
		u.Refs[m.Name] = m.Before
	case m.Drops && m.After != "" && strings.HasPrefix(string(m.Name), "refs/heads/") && !p.Switches():
		u.rescueCommits(name, m.Before)
	case len(p.Files) > 0 && m.Before != "" && p.checksOut(m) && !p.Switches():
		u.plan.Notes = append(u.plan.Notes, fmt.Sprintf("%s has later commits, so it stays where it is and only the files change.", name))
	default:
		u.obstacle("%s has later commits, or has been moved since; it was at %s before", name, cmp.Or(domain.ShortID(m.Before), "nothing"))
	}
}

func (u *undoing) rescueCommits(branch, tip string) {
	rescue := u.rescue + "/" + branch
	for n := 2; u.Refs[domain.Path("refs/heads/"+rescue)] != ""; n++ {
		rescue = fmt.Sprintf("%s/%s-%d", u.rescue, branch, n)
	}
	u.Refs[domain.Path("refs/heads/"+rescue)] = tip
	u.plan.Notes = append(u.plan.Notes, fmt.Sprintf("%s has later commits, so it stays where it is. The commits that were dropped from it are on the new branch %s.", branch, rescue))
}

func (u *undoing) file(p domain.Path) Version {
	if v, planned := u.files[p]; planned {
		return v
	}
	return u.File(p)
}

func (u *undoing) reverseFile(c Change) {
	now := u.file(c.Path)
	u.ignored[c.Path] = c.Ignored
	switch {
	case now == c.Before, now.Mode.IsDir() && c.Before.Mode.IsDir() && now != c.After:
	case c.Before.Unsaved:
		u.plan.Unsaved = append(u.plan.Unsaved, c.Path)
	case now.Unsaved:
		u.obstacle("%s is unreadable or too large to save first; move it away", c.Path)
	case now == c.After, now.Mode.IsDir() && !c.After.IsFile(): // A folder is in the way only if something stays in it.
		u.files[c.Path] = c.Before
	case !now.IsFile() && !c.Before.IsFile() && !c.After.IsFile():
	default:
		if merged, clean := u.merge(c, now); clean {
			u.files[c.Path] = merged
		} else {
			u.obstacle("%s has changed since, where the undo would change it", c.Path)
		}
	}
}

func (u *undoing) merge(c Change, now Version) (Version, bool) {
	if slices.ContainsFunc([]Version{c.Before, c.After, now}, func(v Version) bool { return !v.Saved() || !v.Mode.IsRegular() }) {
		return now, false
	}
	merged, clean := u.Merge(c.After, now, c.Before)
	merged.Mode = now.Mode
	if now.Mode == c.After.Mode {
		merged.Mode = c.Before.Mode
	}
	return merged, clean
}

func (u *undoing) fileChanges() (changes []Change) {
	for _, p := range slices.Sorted(maps.Keys(u.files)) {
		if now := u.File(p); now != u.files[p] {
			changes = append(changes, Change{Path: p, Before: now, After: u.files[p], Cause: Restored, Ignored: u.ignored[p]})
		}
		for folder := range Above(p) {
			if u.files[p].Exists() && u.file(folder).IsFile() {
				u.obstacle("%s is now a file or a link, where a folder must go", folder)
			} else if u.files[p].Exists() && u.File(folder).Exists() && !slices.Contains(u.plan.Folders, folder) {
				u.plan.Folders = append(u.plan.Folders, folder)
			}
		}
	}
	return changes
}

// Above yields the folders that hold a path, nearest first, without the top.
func Above(p domain.Path) func(yield func(domain.Path) bool) {
	return func(yield func(domain.Path) bool) {
		for folder := path.Dir(string(p)); folder != "." && folder != "/" && yield(domain.Path(folder)); {
			folder = path.Dir(folder)
		}
	}
}

// Moves lists the differences between two sets of names, in order.
func Moves(before, after Names) (moves []Move) {
	for _, name := range differing(before, after) {
		moves = append(moves, Move{Name: name, Before: before[name], After: after[name]})
	}
	return moves
}

// Changes lists the differences between two sets of files, in order.
func Changes(before, after map[domain.Path]Version) (changes []Change) {
	for _, name := range differing(before, after) {
		changes = append(changes, Change{Path: name, Before: before[name], After: after[name]})
	}
	return changes
}

func differing[V comparable](a, b map[domain.Path]V) (names []domain.Path) {
	for _, side := range []map[domain.Path]V{a, b} {
		for name := range side {
			if a[name] != b[name] {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
