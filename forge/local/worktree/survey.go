package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
)

// mostWalked bounds the files that are listed in the folders that a command names.
const mostWalked = 60_000

// survey chooses the paths that one scan looks at.
type survey struct {
	*tree
	state  *state
	index  index
	call   footprint.Footprint
	runs   footprint.Runs
	before bool

	wanted []candidate
	// listed holds each path's place in wanted, once a command names some.
	listed map[domain.Path]int
	marked map[domain.Path]bool
	kinds  map[domain.Path]journal.Folder
	walked int
}

func newSurvey(t *tree, s *state, ix index, call footprint.Footprint, before bool) *survey {
	s.Index, s.Committed, s.Flags = names{}, names{}, ix.flags
	s.Unstaged, s.Unseen = map[domain.Path]bool{}, map[domain.Path]bool{}
	s.tools, s.watched = map[domain.Path]journal.Folder{}, map[domain.Path]bool{}
	s.Inner = slices.Clone(ix.submodules)
	return &survey{
		tree: t, state: s, index: ix, call: call, runs: call.GitIn(t.Top), before: before,
		marked: map[domain.Path]bool{}, kinds: map[domain.Path]journal.Folder{"": journal.Work},
	}
}

// read takes in the records of git status.
func (v *survey) read(status []string) {
	v.wanted = make([]candidate, 0, len(status))
	var others, ignoredFiles, ignoredFolders []domain.Path
	for _, record := range status {
		name, isFolder := strings.CutSuffix(record[2:], "/")
		p := domain.Path(name)
		switch record[0] {
		case '1', 'u':
			v.want(v.state.note(record), edited, footprint.Rewrites|footprint.Patches)
			continue
		case '!':
			v.state.Unseen[p] = true
			if isFolder {
				ignoredFolders = append(ignoredFolders, p)
			} else {
				ignoredFiles = append(ignoredFiles, p)
			}
		case '?':
			if !isFolder {
				others = append(others, p)
			}
		default:
			continue
		}
		if isFolder {
			v.state.Inner = append(v.state.Inner, p)
		}
		if journal.IsMarker(base(p)) {
			v.marked[parent(p)] = true
		}
	}
	v.addUntracked(others)
	v.addIgnored(ignoredFiles, ignoredFolders)
	v.addFlagged()
}

// want adds a path, which is at risk if the call does one of the things to it.
func (v *survey) want(p domain.Path, w worth, risk footprint.Effect) {
	v.wanted = append(v.wanted, candidate{path: p, worth: w, atRisk: v.before && v.runs.Do(risk) && v.runs.DoTo(risk, v.abs(p))})
}

func (v *survey) addUntracked(paths []domain.Path) {
	slices.Sort(paths)
	v.state.untracked = paths[:0]
	for _, p := range paths {
		switch v.kind(parent(p)) {
		case journal.Installed:
			continue
		case journal.Output:
			v.want(p, output, footprint.Cleans)
		case journal.Work:
			v.want(p, untracked, footprint.Cleans)
		}
		v.state.untracked = append(v.state.untracked, p)
	}
}

// addFlagged adds the files in which git does not look for edits. In a sparse
// checkout it does look at those that are there.
func (v *survey) addFlagged() {
	sparse := len(v.index.flags) > 1000 && exists(v.GitDir+"/info/sparse-checkout")
	for p, flag := range v.index.flags {
		if (!sparse || flag != skipWorktree) && exists(v.abs(p)) {
			v.want(p, edited, footprint.Rewrites)
		}
	}
}

// kind says what a folder is for, which is at least what the one around it is for.
func (v *survey) kind(folder domain.Path) journal.Folder {
	kind, known := v.kinds[folder]
	if known {
		return kind
	}
	kind = v.kind(parent(folder))
	if kind != journal.Installed && !v.index.folders[folder] {
		kind = max(kind, journal.Clues{
			Name: base(folder), Marked: v.marked[folder], Ignored: v.state.ignores(folder),
			Beside: func(name string) bool { return exists(filepath.Join(v.abs(parent(folder)), name)) },
		}.Kind())
		if kind == journal.Installed {
			v.noteInstalled(folder)
		}
	}
	if kind > v.kind(parent(folder)) {
		v.state.tools[folder] = kind
	}
	v.kinds[folder] = kind
	return kind
}

func (v *survey) noteInstalled(folder domain.Path) {
	if !v.state.ignores(folder) {
		v.state.installed = append(v.state.installed, folder)
	}
	v.state.Unseen[folder] = true
}

// addNamed adds what the command names, and what git clean is about to delete.
func (v *survey) addNamed(ctx context.Context) error {
	for _, p := range v.expand(v.call.Writes) {
		v.name(p)
	}
	whole := slices.Concat(v.call.Fills, v.call.Removes)
	for _, p := range v.expand(whole) {
		v.walk(p)
	}
	if whole.Cover(v.Top) {
		v.walk("")
	}
	for _, p := range v.expand(v.call.Mentions) {
		if s := stampOf(v.abs(p)); v.state.ignores(p) && s.isFile() && s.Size <= large {
			v.name(p)
		}
	}
	if !v.before || !v.runs.Do(footprint.Cleans) {
		return nil
	}
	out, err := v.git(ctx, "ls-files", "-z", "--others", "--directory", "--exclude-standard")
	for _, name := range records(out, nul) { // It deletes empty folders too, which no status lists.
		if p, isFolder := strings.CutSuffix(name, "/"); isFolder && v.runs.DoTo(footprint.Cleans, v.abs(domain.Path(p))) {
			v.walk(domain.Path(p))
		}
	}
	for p := range v.state.Unseen {
		if v.runs.DoTo(footprint.CleansIgnored, v.abs(p)) {
			v.walk(p)
		}
	}
	return err
}

// expand returns the paths in the working tree that the patterns stand for.
func (v *survey) expand(patterns footprint.Patterns) (paths []domain.Path) {
	for _, pattern := range patterns {
		rest, inside := v.relative(pattern)
		if !inside {
			continue
		}
		if !footprint.IsPattern(string(rest)) || exists(pattern) {
			paths = append(paths, rest)
			continue
		}
		matches, _ := filepath.Glob(literal(v.Top) + "/" + strings.ReplaceAll(string(rest), "[!", "[^")) // A bad pattern matches nothing.
		for _, match := range matches {
			if p, inside := v.relative(match); inside && patterns.Match(match) {
				paths = append(paths, p)
			}
		}
	}
	return paths
}

// name adds a path that the command names.
func (v *survey) name(p domain.Path) {
	if v.listed == nil {
		v.listed = make(map[domain.Path]int, len(v.wanted))
		for i, c := range v.wanted {
			v.listed[c.path] = i
		}
	}
	if _, listed := v.listed[p]; !listed {
		if v.state.ignores(p) || within(p, v.state.Inner) {
			v.state.generation = 0
		}
		v.listed[p] = len(v.wanted)
		v.wanted = append(v.wanted, candidate{path: p, worth: v.worthOfUnlisted(p)})
	}
	v.wanted[v.listed[p]].atRisk = v.before
}

func (v *survey) worthOfUnlisted(p domain.Path) worth {
	switch {
	case v.kind(parent(p)) != journal.Work:
		return output
	case v.state.ignores(p), !v.index.folders[parent(p)] && parent(p) != "": // The latter is in a repository of its own.
		return ignored
	}
	return committed
}

// walk adds a path and all that it holds.
func (v *survey) walk(p domain.Path) {
	if p != "" {
		v.name(p)
	}
	v.walked++
	if !stampOf(v.abs(p)).Mode.IsDir() || v.walked > mostWalked {
		return
	}
	entries, err := os.ReadDir(v.abs(p))
	if _, judged := v.kinds[p]; !judged {
		v.marked[p] = slices.ContainsFunc(entries, func(e os.DirEntry) bool { return journal.IsMarker(e.Name()) })
	}
	if v.kind(p) == journal.Installed {
		return
	}
	for _, entry := range entries {
		if child, inside := v.relative(filepath.Join(v.abs(p), entry.Name())); inside {
			v.walk(child)
		}
	}
	if v.state.ignores(p) {
		v.state.Unseen[p] = err != nil
	}
}
