package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"docket/domain"
	"docket/domain/journal"
	"docket/forge/local/journalstore"
	"docket/forge/local/locate"
)

// swap changes files by renames alone, which need no room on the disk and can be
// taken back. A folder beside them holds the new files first, and the old ones after.
type swap struct {
	*tree
	folder  string
	changes []journal.Change
	// keep lists the folders that stay even if they are emptied.
	keep []domain.Path
}

func (t *tree) swap(id string, p journal.Part) swap {
	return swap{tree: t, folder: t.Top + "/.docket-" + id, changes: p.Files, keep: p.Folders}
}

func (t *tree) operationSwap(id string, p journal.Part) swap {
	if t.GitDir == "" {
		return swap{}
	}
	return t.gitFolder().swap(id, journal.Part{Files: p.Operation})
}

func (s swap) fresh(i int) string { return s.folder + "/new-" + strconv.Itoa(i) }
func (s swap) old(i int) string   { return s.folder + "/old-" + strconv.Itoa(i) }

func (s swap) stage() error {
	if len(s.changes) == 0 {
		return nil
	}
	err := errors.Join(os.MkdirAll(s.Top, 0o777), os.Mkdir(s.folder, 0o700), os.WriteFile(s.folder+"/.gitignore", []byte("*\n"), 0o600))
	for i, c := range s.changes {
		if err == nil && c.After.IsFile() {
			err = s.create(s.fresh(i), c.After)
		}
	}
	return err
}

// create writes a version where there is no file yet.
func (t *tree) create(name string, v journal.Version) error {
	if v.Mode == fs.ModeSymlink {
		target, err := t.store.Read(v.ID)
		if err != nil {
			return err
		}
		return os.Symlink(string(target), name)
	}
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(t.store.Copy(out, v.ID), out.Chmod(v.Mode), out.Close())
}

// commit first takes away the files that go, which may be in the way of those that come.
func (s swap) commit() error {
	for _, pass := range []func(int, journal.Change) error{s.takeAway, s.place} {
		for i, c := range s.changes {
			if err := pass(i, c); err != nil {
				return err
			}
		}
	}
	return s.setFolderModes(func(c journal.Change) journal.Version { return c.After })
}

func (s swap) takeAway(i int, c journal.Change) error {
	if !c.Before.IsFile() || c.After.IsFile() {
		return nil
	}
	return s.setAside(i, c, os.Rename)
}

// setAside keeps the old file, and checks that nobody has written to it since the plan.
func (s swap) setAside(i int, c journal.Change, move func(from, to string) error) error {
	if err := move(s.abs(c.Path), s.old(i)); err != nil {
		return err
	} else if !holds(s.old(i), c.Before) {
		return changedMeanwhile(c.Path)
	}
	return nil
}

func changedMeanwhile(p domain.Path) error {
	return domain.Refuse("in-the-way", "%s changed while the undo was under way. Try again", p)
}

// linkOrRename leaves the file where it is too, if it can, so that it is never missing.
func linkOrRename(from, to string) error {
	if stampOf(from).Mode.IsRegular() && os.Link(from, to) == nil {
		return nil
	}
	return os.Rename(from, to)
}

// holds reports whether a file has a version's content.
func holds(name string, v journal.Version) bool {
	if v.Mode == fs.ModeSymlink {
		target, err := os.Readlink(name)
		return err == nil && journalstore.Is(v.ID, strings.NewReader(target))
	}
	content, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer content.Close()
	return journalstore.Is(v.ID, content)
}

func (s swap) place(i int, c journal.Change) (err error) {
	name := s.abs(c.Path)
	switch {
	case c.After.Mode.IsDir():
		return os.MkdirAll(name, c.After.Mode.Perm()|0o700)
	case !c.After.IsFile():
		return nil
	case c.Before.IsFile():
		err = s.setAside(i, c, linkOrRename)
	case c.Before.Mode.IsDir():
		if !removeEmpty(name) {
			return domain.Refuse("in-the-way", "%s is now a folder with files in it. Move it away, then try again", c.Path)
		}
	case exists(name):
		return changedMeanwhile(c.Path)
	default:
		err = os.MkdirAll(filepath.Dir(name), 0o777)
	}
	if err != nil {
		return err
	}
	return os.Rename(s.fresh(i), name)
}

// removeEmpty removes a folder that holds nothing but folders.
func removeEmpty(folder string) bool {
	inside := foldersIn(folder)
	for _, name := range slices.Backward(inside) {
		_ = syscall.Rmdir(name) // Only whether the last one went matters.
	}
	return !exists(folder)
}

func (s swap) setFolderModes(wanted func(journal.Change) journal.Version) (err error) {
	for _, c := range slices.Backward(s.changes) {
		if now, mode := stampOf(s.abs(c.Path)).Mode, wanted(c).Mode; mode.IsDir() && now.IsDir() && now != mode {
			err = errors.Join(err, os.Chmod(s.abs(c.Path), mode.Perm()))
		}
	}
	return err
}

// finish removes the old files, and the folders that the swap has emptied.
func (s swap) finish() error {
	if len(s.changes) == 0 {
		return nil
	}
	s.removeEmptied(func(c journal.Change) journal.Version { return c.After })
	return os.RemoveAll(s.folder)
}

func (s swap) removeEmptied(wanted func(journal.Change) journal.Version) {
	keep := map[domain.Path]bool{"": true}
	for _, p := range s.keep {
		keep[p] = true
	}
	for _, c := range s.changes {
		keep[c.Path] = wanted(c).Exists()
	}
	for _, c := range slices.Backward(s.changes) {
		for p := c.Path; !keep[p] && locate.Real(s.abs(parent(p))) == filepath.Clean(s.abs(parent(p))); p = parent(p) {
			_ = syscall.Rmdir(s.abs(p)) // One that still holds something stays.
		}
	}
}

// takeBack reverses as much of commit as has happened. It reports whether all of the
// old files are back, which they are not where someone has changed a new one.
func (s swap) takeBack() (whole bool, err error) {
	if len(s.changes) == 0 || !exists(s.folder) {
		return true, nil
	}
	placed := func(i int, c journal.Change) bool {
		return c.After.IsFile() && !exists(s.fresh(i)) && holds(s.abs(c.Path), c.After)
	}
	for i, c := range s.changes {
		if !c.Before.IsFile() && placed(i, c) {
			err = errors.Join(err, os.Remove(s.abs(c.Path)))
		}
	}
	s.removeEmptied(func(c journal.Change) journal.Version { return c.Before })
	whole = true
	for i, c := range s.changes {
		switch name := s.abs(c.Path); {
		case c.Before.Mode.IsDir() && !exists(name):
			err = errors.Join(err, os.MkdirAll(name, 0o700))
		case !exists(s.old(i)), stampOf(name).Inode == stampOf(s.old(i)).Inode:
		case !exists(name), placed(i, c), stampOf(name).Mode.IsDir() && removeEmpty(name):
			err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o777), os.Rename(s.old(i), name))
		default:
			whole = false
		}
	}
	if err = errors.Join(err, s.setFolderModes(func(c journal.Change) journal.Version { return c.Before })); err != nil {
		return false, fmt.Errorf("put back the files in %s: %w", s.folder, err)
	}
	return whole, os.RemoveAll(s.folder)
}
