package worktree

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"docket/domain"
	"docket/domain/journal"
	"docket/forge/local/journalstore"
)

// longestText is the size past which a file is not taken apart into lines.
const longestText = 2 << 20

// textOf returns a version's content if it has lines, and otherwise says what it is.
func textOf(store *journalstore.Store, v journal.Version) (text, otherwise string) {
	switch size := stampOf(store.Path(v.ID)).Size; {
	case !v.IsFile():
		return "", ""
	case v.Unsaved:
		return "", "not saved"
	case size > longestText:
		return "", "too large to show"
	}
	content, err := store.Read(v.ID)
	if err != nil {
		return "", "no longer in the journal"
	} else if bytes.Contains(content, []byte(nul)) {
		return "", "binary"
	}
	return string(content), ""
}

// Texts returns a file's content before and after a change. Both are empty unless the store has both as text.
func (j *Journal) Texts(c journal.Change) (before, after string) {
	if before, after, readable := j.texts(c); readable {
		return before, after
	}
	return "", ""
}

func (j *Journal) texts(c journal.Change) (before, after string, readable bool) {
	before, whyNot := textOf(j.store, c.Before)
	after, whyNotAfter := textOf(j.store, c.After)
	return before, after, whyNot+whyNotAfter == ""
}

// Diff writes the step's changes to files as a unified diff, with paths from top.
func (j *Journal) Diff(out io.Writer, step journal.Step, top string) error {
	for _, p := range step.Parts {
		for _, c := range p.FilesFrom(top) {
			if _, err := io.WriteString(out, j.diff(c)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *Journal) diff(c journal.Change) string {
	label := func(side string, v journal.Version) string {
		if !v.IsFile() {
			return os.DevNull
		}
		return (domain.Path(side) + c.Path).String()
	}
	before, whyNot := textOf(j.store, c.Before)
	after, whyNotAfter := textOf(j.store, c.After)
	switch {
	case c.Before.ID == c.After.ID && c.Before.Exists() && c.After.Exists():
		return fmt.Sprintf("%s: mode %o becomes %o\n", c.Path, c.Before.Mode.Perm(), c.After.Mode.Perm())
	case whyNot+whyNotAfter != "":
		return fmt.Sprintf("%s: %s\n", c.Path, max(whyNot, whyNotAfter))
	}
	return udiff.Unified(label("a/", c.Before), label("b/", c.After), before, after)
}

// WriteOut writes the files as they were before the steps into a folder, where it
// overwrites nothing. What only the index had gets the ending .staged.
func (j *Journal) WriteOut(r Request, dir string) (written, unsaved []domain.Path, err error) {
	old := oldCopies(r)
	names := slices.Sorted(maps.Keys(old))
	into := plainFolder(dir, j.store)
	if i := slices.IndexFunc(names, func(p domain.Path) bool { return exists(into.abs(p)) }); i >= 0 {
		return nil, nil, domain.Refuse("in-the-way", "%s is there already. Name an empty folder, or a new one.", into.abs(names[i]))
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, err
	}
	// Links come last, so that no file is written through one.
	slices.SortStableFunc(names, func(a, b domain.Path) int { return int(old[a].Mode&fs.ModeSymlink) - int(old[b].Mode&fs.ModeSymlink) })
	for _, p := range names {
		if old[p].Unsaved {
			unsaved = append(unsaved, p)
			continue
		}
		if err = os.MkdirAll(filepath.Dir(into.abs(p)), 0o777); err == nil {
			err = into.create(into.abs(p), old[p])
		}
		if err != nil {
			return written, unsaved, fmt.Errorf("write %s: %w", p, err)
		}
		written = append(written, p)
	}
	return written, unsaved, nil
}

func oldCopies(r Request) map[domain.Path]journal.Version {
	old := map[domain.Path]journal.Version{}
	for _, step := range r.Steps { // The oldest comes last, and counts.
		for _, p := range step.Parts {
			name := func(c journal.Change) domain.Path {
				if relativeTo(r.Top, p.Top) == "" && len(step.Parts) == 1 {
					return c.Path
				}
				return domain.Path(strings.TrimPrefix(string(p.PathFrom(r.Top, c.Path)), "/"))
			}
			for _, c := range p.Files {
				if c.Before.IsFile() {
					old[name(c)] = c.Before
				}
			}
			for _, c := range p.Staged {
				if c.Before.ID != c.After.ID {
					old[name(c)+".staged"] = c.Before
				}
			}
		}
	}
	return old
}
