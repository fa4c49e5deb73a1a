package snapshot

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"docket/domain"
	"docket/forge/local/git"
)

// state is a working tree and its repository at one moment. Its JSON is a
// stored format.
type state struct {
	// Branch and Base were checked out. Files that are not listed equal those of Base.
	Branch string `json:"branch,omitempty"`
	Base   string `json:"base,omitempty"`
	// Operation is the merge, rebase or the like that was in progress.
	Operation string         `json:"operation,omitempty"`
	Files     files          `json:"files,omitempty"`
	Folders   []domain.Path  `json:"folders,omitempty"`
	Refs      map[string]ref `json:"refs,omitempty"`
	// Stash lists the entries, newest first.
	Stash []stashEntry `json:"stash,omitempty"`
}

type files map[domain.Path]file

// MarshalJSON spells out the keys, because encoding/json reads a key of a string
// type through UnmarshalText but does not write it through MarshalText.
func (all files) MarshalJSON() ([]byte, error) {
	named := make(map[string]file, len(all))
	for path, f := range all {
		named[path.String()] = f
	}
	return json.Marshal(named)
}

// file is a path's state in the index and on disk. With neither Blob, Link nor
// Skipped, it is not on disk.
type file struct {
	// Index holds "mode id stage" for each of its entries.
	Index       []string `json:"index,omitempty"`
	IndexAsBase bool     `json:"indexAsBase,omitempty"`
	IntentToAdd bool     `json:"intentToAdd,omitempty"`
	// Overlooked is the flag, if any, that keeps git from looking for edits.
	Overlooked string `json:"overlooked,omitempty"`

	// Blob has the bytes as they were on disk, before any of git's filters.
	Blob    string      `json:"blob,omitempty"`
	Mode    fs.FileMode `json:"mode,omitempty"`
	Link    domain.Path `json:"link,omitempty"`
	Skipped bool        `json:"skipped,omitempty"`
}

type ref struct {
	ID string `json:"id"`
	// Commit is what the ref leads to, if that is a commit.
	Commit string `json:"commit,omitempty"`
	// Target is set for a symbolic ref.
	Target string `json:"target,omitempty"`
}

type stashEntry struct {
	ID      string `json:"id"`
	Message string `json:"message"`
}

func (all files) matching(wanted func(file) bool) []domain.Path {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(path domain.Path) bool { return !wanted(all[path]) })
}

// capture reads the state, and writes its files into the object database.
func capture(ctx context.Context, repo *git.Repo, extra []domain.Path) (s state, err error) {
	head, err := repo.Head(ctx)
	if err != nil {
		return s, err
	}
	s.Branch, s.Base, s.Operation = head.Branch, head.Commit, operation(repo)
	if s.Files, err = survey(ctx, repo, extra); err != nil {
		return s, err
	}
	if s.Folders, err = emptyFolders(ctx, repo); err != nil {
		return s, err
	}
	if err = s.readRefs(ctx, repo); err != nil {
		return s, err
	}
	return s, s.Files.store(ctx, repo)
}

func operation(repo *git.Repo) string {
	for _, sign := range []string{"rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"} {
		if exists(filepath.Join(repo.GitDir, sign)) {
			return sign
		}
	}
	return ""
}

func (all files) store(ctx context.Context, repo *git.Repo) error {
	paths := all.matching(func(f file) bool { return f.Mode != 0 && !f.Skipped })
	if len(paths) == 0 {
		return nil
	}
	var names strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	for _, path := range paths {
		names.WriteString(`"` + escape.Replace(string(path)) + "\"\n")
	}
	out, err := feed(ctx, repo, names.String(), "hash-object", "-w", "--no-filters", "--stdin-paths")
	if err != nil {
		return err
	}
	for i, id := range records(out, "\n") {
		f := all[paths[i]]
		f.Blob = id
		all[paths[i]] = f
	}
	return nil
}

func feed(ctx context.Context, repo *git.Repo, stdin string, args ...string) (string, error) {
	out, err := repo.Output(ctx, git.Command{Args: args, Stdin: strings.NewReader(stdin)})
	return strings.TrimSuffix(out, "\n"), err
}

func (s *state) readRefs(ctx context.Context, repo *git.Repo) error {
	out, err := repo.Git(ctx, "for-each-ref", "--format=%(refname) %(symref) %(objectname) %(objecttype) %(*objectname) %(*objecttype)")
	if err != nil {
		return err
	}
	s.Refs = map[string]ref{}
	for _, line := range records(out, "\n") {
		fields := strings.Split(line, " ")
		r := ref{Target: fields[1], ID: fields[2]}
		if cmp.Or(fields[5], fields[3]) == "commit" {
			r.Commit = cmp.Or(fields[4], r.ID)
		}
		s.Refs[fields[0]] = r
	}
	if _, stashed := s.Refs["refs/stash"]; !stashed {
		return nil
	}
	delete(s.Refs, "refs/stash")
	out, err = repo.Git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/stash", "--")
	for _, line := range records(out, "\n") {
		id, message, _ := strings.Cut(line, " ")
		s.Stash = append(s.Stash, stashEntry{id, message})
	}
	return err
}

// loss is what a later state has changed or removed, and so what a restore
// puts back. What was merely added is left alone. Its JSON is a stored format.
type loss struct {
	Paths   []domain.Path `json:"paths,omitempty"`
	Folders []domain.Path `json:"folders,omitempty"`
	Refs    []string      `json:"refs,omitempty"`
	Stash   []stashEntry  `json:"stash,omitempty"`
	Head    bool          `json:"head,omitempty"`
}

func (l loss) empty() bool { return reflect.ValueOf(l).IsZero() }

func (s state) lossTo(ctx context.Context, repo *git.Repo, later state) (l loss, err error) {
	l.Head = s.Branch != later.Branch || s.Branch == "" && s.Base != later.Base
	for _, name := range slices.Sorted(maps.Keys(s.Refs)) {
		// A remote's branch that has moved says where the remote is now.
		if now, kept := later.Refs[name]; now != s.Refs[name] && (!kept || !strings.HasPrefix(name, "refs/remotes/")) {
			l.Refs = append(l.Refs, name)
		}
	}
	for _, entry := range s.Stash {
		if !slices.Contains(later.Stash, entry) {
			l.Stash = append(l.Stash, entry)
		}
	}
	for _, folder := range s.Folders {
		if !exists(filepath.Join(repo.Top, string(folder))) {
			l.Folders = append(l.Folders, folder)
		}
	}
	l.Paths, err = s.changedPaths(ctx, repo, later)
	return l, err
}

func (s state) changedPaths(ctx context.Context, repo *git.Repo, later state) ([]domain.Path, error) {
	changed := map[domain.Path]bool{}
	if s.Base != later.Base {
		before, after, err := twoTrees(ctx, repo, s.Base, later.Base)
		if err != nil {
			return nil, err
		}
		names, err := list(ctx, repo, "diff-tree", "-r", "-z", "--name-only", "--no-renames", before, after)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			changed[domain.Path(name)] = true
		}
	}
	for path, f := range later.Files {
		if _, listed := s.Files[path]; !listed && !f.IndexAsBase && (len(f.Index) > 0 || f.Mode == 0 && f.Link == "") {
			changed[path] = true
		}
	}
	for path, f := range s.Files {
		if now, listed := later.Files[path]; !listed || !reflect.DeepEqual(f, now) {
			changed[path] = true
		}
	}
	return slices.Sorted(maps.Keys(changed)), nil
}

// twoTrees puts the empty tree in place of a commit that is "".
func twoTrees(ctx context.Context, repo *git.Repo, a, b string) (string, string, error) {
	empty, err := feed(ctx, repo, "", "mktree")
	if err != nil {
		return "", "", fmt.Errorf("compare commits: %w", err)
	}
	return cmp.Or(a, empty), cmp.Or(b, empty), nil
}
