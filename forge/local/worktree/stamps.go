package worktree

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"

	"docket/domain"
	"docket/domain/journal"
)

// stamp is what the file system says of a file. The zero stamp is absence.
type stamp struct {
	Mode                    fs.FileMode
	Size, Modified, Changed int64
	Inode                   uint64
}

// stampAt reads one relative to an open folder, or to none.
func stampAt(folder int, name string) stamp {
	var s unix.Stat_t
	if unix.Fstatat(folder, name, &s, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return stamp{}
	}
	mode := fs.FileMode(s.Mode) & fs.ModePerm
	switch s.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode = fs.ModeSymlink
	default:
		mode = fs.ModeIrregular
	}
	return stamp{Mode: mode, Size: s.Size, Modified: s.Mtim.Nano(), Changed: s.Ctim.Nano(), Inode: s.Ino}
}

func stampOf(path string) stamp { return stampAt(unix.AT_FDCWD, path) }

func (s stamp) isFile() bool { return s != stamp{} && s.Mode.IsRegular() }

// settled reports whether a change after the given time must give another stamp.
// File systems keep a coarse clock, and some count whole seconds.
func (s stamp) settled(at time.Time) bool {
	tick := 20 * time.Millisecond
	if s.Changed%int64(time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return at.UnixNano()-s.Changed > int64(tick)
}

// remembered is a value that depends only on some files.
type remembered[T any] struct {
	value T
	// stamps are those that the files had before it was read, or nil if they cannot tell of a change.
	stamps map[string]stamp
}

// current reports whether all of the files are as they were.
func (r *remembered[T]) current() bool {
	for name, s := range r.stamps {
		if stampOf(name) != s {
			return false
		}
	}
	return r.stamps != nil
}

// renew reads the value, which depends on these files.
func (r *remembered[T]) renew(files []string, read func() (T, error)) (err error) {
	now, settled, stamps := time.Now(), true, make(map[string]stamp, len(files))
	for _, name := range files {
		stamps[name] = stampOf(name)
		settled = settled && stamps[name].settled(now)
	}
	r.stamps = nil
	if r.value, err = read(); err == nil && settled {
		r.stamps = stamps
	}
	return err
}

// stampFromListings gives the files the stamps that a sweep has just read.
func (t *tree) stampFromListings(wanted []candidate) {
	for i, c := range wanted {
		if l := t.listings[parent(c.path)]; l != nil {
			e, _ := l.find(base(c.path))
			wanted[i].stamp = e.stamp
		}
	}
}

// private lists the committed files and folders that only their owner may read. Git
// does not record that, and they must not come back open to all.
func (t *tree) private(s *state) (found []candidate) {
	const most, largest = 256, 256 << 10
	for folder, l := range t.listings {
		for _, e := range l.entries {
			if mode := e.stamp.Mode; mode&0o044 != 0 || !mode.IsDir() && !mode.IsRegular() || e.stamp.Size > largest {
				continue
			}
			p := join(folder, e.name)
			if _, dirty := s.Index[p]; !dirty && !s.isUntracked(p) && !s.ignores(p) && !t.trackedOnly {
				found = append(found, candidate{path: p, worth: committed})
			}
		}
	}
	if len(found) > most { // Then it is the umask's doing, which git obeys too.
		return nil
	}
	return found
}

// stampAll gives each candidate its stamp, and notes the folders above them. What
// lies beyond a link is not in the working tree.
func (t *tree) stampAll(wanted []candidate, found map[domain.Path]file) {
	isFolder := map[domain.Path]bool{"": true}
	var check func(folder domain.Path) bool
	check = func(folder domain.Path) bool {
		is, checked := isFolder[folder]
		if checked {
			return is
		} else if check(parent(folder)) {
			mode := stampOf(t.abs(folder)).Mode
			is = mode.IsDir()
			if is || mode == 0 {
				found[folder] = file{Version: journal.Version{Mode: mode}}
			}
		}
		isFolder[folder] = is
		return is
	}
	for i, c := range wanted {
		if check(parent(c.path)) && c.stamp == (stamp{}) {
			wanted[i].stamp = stampOf(t.abs(c.path))
		}
	}
}
