package worktree

import (
	"context"
	"fmt"
	"strings"

	"docket/domain"
	"docket/domain/journal"
)

// The flags of an index entry, as the options that set them.
const (
	assumeUnchanged = "--assume-unchanged"
	skipWorktree    = "--skip-worktree"
	intentToAdd     = "--intent-to-add"
)

const submoduleMode = "160000"

// index is what git status does not tell of the index.
type index struct {
	// flags holds those under which git does not look for edits.
	flags      names
	submodules []domain.Path
	// folders are those that hold tracked files.
	folders map[domain.Path]bool
}

func (t *tree) renewIndex(ctx context.Context) error {
	return t.index.renew([]string{t.GitDir + "/index"}, func() (index, error) {
		out, err := t.git(ctx, "ls-files", "-z", "-v", "--stage")
		ix := index{flags: names{}, folders: map[domain.Path]bool{}}
		for _, record := range records(out, nul) {
			about, name, _ := strings.Cut(record, "\t")
			ix.note(about, domain.Path(name))
		}
		return ix, err
	})
}

func (ix *index) note(about string, p domain.Path) {
	switch about[0] {
	case 'h':
		ix.flags[clone(p)] = assumeUnchanged
	case 'S', 's':
		ix.flags[clone(p)] = skipWorktree
	}
	if strings.HasPrefix(about[2:], submoduleMode) {
		ix.submodules = append(ix.submodules, clone(p))
	}
	for folder := parent(p); folder != "" && !ix.folders[folder]; folder = parent(folder) {
		ix.folders[clone(folder)] = true
	}
}

// clone lets go of the long output that a path was cut from.
func clone(p domain.Path) domain.Path { return domain.Path(strings.Clone(string(p))) }

// parent returns "" at the top.
func parent(p domain.Path) domain.Path { return p[:max(0, strings.LastIndexByte(string(p), '/'))] }

func base(p domain.Path) string { return string(p[strings.LastIndexByte(string(p), '/')+1:]) }

// entry returns the line of a journal.Move for one index entry, or "" for none.
func entry(mode, id string, stage int) string {
	if mode == "000000" {
		return ""
	}
	return fmt.Sprintf("%s %s %d\n", mode, id, stage)
}

// blobs returns the ids in an index value.
func blobs(value string) (ids []string) {
	for line := range strings.Lines(value) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] != submoduleMode {
			ids = append(ids, fields[1])
		}
	}
	return ids
}

// treeDiff returns the entries in which two commits differ. "" is a commit without files.
func (t *tree) treeDiff(ctx context.Context, from, to string) (moves []journal.Move, err error) {
	if from == to {
		return nil, nil
	}
	for _, id := range []*string{&from, &to} {
		if *id == "" {
			empty, _ := t.git(ctx, "hash-object", "-t", "tree", "--stdin") // A failure recurs below.
			*id = strings.TrimSpace(empty)
		}
	}
	out, err := t.git(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to)
	for fields := records(out, nul); len(fields) > 1; fields = fields[2:] {
		about := strings.Fields(fields[0][1:])
		moves = append(moves, journal.Move{Name: domain.Path(fields[1]), Before: entry(about[0], about[2], 0), After: entry(about[1], about[3], 0)})
	}
	return moves, err
}

// entries returns what a commit has at the paths. A commit that is gone has nothing.
func (t *tree) entries(ctx context.Context, commit string, paths []domain.Path) (names, error) {
	found := names{}
	if commit == "" || len(paths) == 0 {
		return found, nil
	}
	args := []string{"--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--"}
	wanted := map[domain.Path]bool{}
	for _, p := range paths {
		wanted[p] = true
		if len(paths) <= 200 { // Past that, the whole list is cheaper.
			args = append(args, string(p))
		}
	}
	out, err := t.git(ctx, args...)
	for _, record := range records(out, nul) {
		about, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); wanted[domain.Path(name)] {
			found[domain.Path(name)] = entry(fields[0], fields[2], 0)
		}
	}
	return found, err
}
