package worktree

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"docket/domain"
	"docket/domain/journal"
	"docket/forge/local/journalstore"
)

// allowance bounds the new content that is saved at one time.
type allowance struct {
	bytes int64
	files int
}

var (
	// fullAllowance is for anyone's work, and smallAllowance what is left to build output.
	fullAllowance  = allowance{bytes: 256 << 20, files: 20_000}
	smallAllowance = allowance{bytes: 16 << 20, files: 2_000}
)

// large is the size past which a file that keeps changing, such as a database, is
// saved again only when a command names it.
const large = 16 << 20

// take uses up room for a file, if there is any.
func (a *allowance) take(size int64) bool {
	if a.files == 0 || size > a.bytes {
		return false
	}
	a.bytes, a.files = a.bytes-size, a.files-1
	return true
}

// file is a version, with the stamp by which it is known again.
type file struct {
	journal.Version
	Stamp stamp
	// Settled is set if the same stamp means the same content.
	Settled bool
}

func (f file) same(other file) bool {
	return f.Version == other.Version || f.Stamp == other.Stamp && f.IsFile() && (f.Unsaved || other.Unsaved)
}

// worth orders what is saved when not everything fits.
type worth uint8

const (
	edited worth = iota
	untracked
	ignored
	committed
	output
)

// candidate is a path to look at.
type candidate struct {
	path  domain.Path
	worth worth
	// atRisk is set if the command is about to destroy it.
	atRisk bool
	// stamp is read by look, unless it is known.
	stamp stamp
}

// look notes in found what is at each path and in the folders above it, and saves
// the contents that are new.
func (t *tree) look(wanted []candidate, found map[domain.Path]file) error {
	began := time.Now()
	t.stampAll(wanted, found)
	var fresh []candidate
	for _, c := range wanted {
		known := t.files[c.path]
		switch unchanged := known.Stamp == c.stamp; {
		case c.stamp.Mode.IsDir():
			found[c.path] = file{Version: journal.Version{Mode: c.stamp.Mode}}
		case c.stamp == stamp{} || c.stamp.Mode == fs.ModeIrregular:
			found[c.path] = file{}
			delete(t.files, c.path)
		case unchanged && (known.Saved() && known.Settled || known.Unsaved && !c.atRisk):
			found[c.path] = known
		default:
			fresh = append(fresh, c)
		}
	}
	saved, err := t.saveAll(fresh)
	for i, c := range fresh {
		found[c.path] = file{Version: saved[i], Stamp: c.stamp, Settled: c.stamp.settled(began)}
		if err == nil {
			t.files[clone(c.path)] = found[c.path]
		}
	}
	return err
}

// saveAll sorts the files by worth, saves as many as fit, and returns their versions.
func (t *tree) saveAll(fresh []candidate) ([]journal.Version, error) {
	sortByWorth(fresh)
	versions := make([]journal.Version, len(fresh))
	full, small := fullAllowance, smallAllowance
	var saving errgroup.Group
	saving.SetLimit(4)
	for i, c := range fresh {
		versions[i] = journal.Version{ID: fmt.Sprint("unsaved ", c.stamp), Mode: c.stamp.Mode, Unsaved: true}
		known := t.files[c.path]
		churns := c.stamp.Size > large && known.Stamp.Size > large && known.Stamp != c.stamp && !c.atRisk
		if churns || c.worth == output && !small.take(c.stamp.Size) || !full.take(c.stamp.Size) {
			continue
		}
		saving.Go(func() error {
			id, err := t.save(c)
			if _, failed := errors.AsType[*journalstore.Error](err); failed {
				return err
			} else if err == nil { // Otherwise it is unreadable, or gone by now.
				versions[i] = journal.Version{ID: id, Mode: c.stamp.Mode}
			}
			return nil
		})
	}
	return versions, saving.Wait()
}

// sortByWorth puts first what is at risk, then edits, and then the files that are
// not part of a crowd.
func sortByWorth(all []candidate) {
	crowd := map[string]int{}
	root := func(c candidate) string {
		name, _, _ := strings.Cut(string(c.path), "/")
		return name
	}
	for _, c := range all {
		crowd[root(c)]++
	}
	rank := func(c candidate) int {
		if c.atRisk && c.worth < committed {
			return int(c.worth) - int(committed)
		} else if c.stamp.Size > large { // One huge file must not crowd out all others.
			return int(max(c.worth, ignored))
		}
		return int(c.worth)
	}
	depth := func(c candidate) int { return strings.Count(string(c.path), "/") }
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(rank(a)-rank(b), crowd[root(a)]-crowd[root(b)], depth(a)-depth(b), cmp.Compare(a.stamp.Size, b.stamp.Size), cmp.Compare(a.path, b.path))
	})
}

func (t *tree) save(c candidate) (id string, err error) {
	if c.stamp.Mode == fs.ModeSymlink {
		target, err := os.Readlink(t.abs(c.path))
		if err != nil {
			return "", err
		}
		return t.store.PutText([]byte(target))
	}
	content, err := os.OpenFile(t.abs(c.path), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer content.Close()
	return t.store.Put(content)
}
