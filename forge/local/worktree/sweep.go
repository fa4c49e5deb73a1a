package worktree

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"docket/domain"
)

// listing is what was last seen of a folder.
type listing struct {
	seen
	// entries is in order of name.
	entries []seen
}

// seen is a stamp, and whether a later change must show in it.
type seen struct {
	name    string
	stamp   stamp
	settled bool
}

func (l *listing) find(name string) (seen, bool) {
	if i, found := slices.BinarySearchFunc(l.entries, name, func(e seen, name string) int { return strings.Compare(e.name, name) }); found {
		return l.entries[i], true
	}
	return seen{}, false
}

func join(folder domain.Path, name string) domain.Path {
	if folder == "" {
		return domain.Path(name)
	}
	return folder + "/" + domain.Path(name)
}

// sweep returns the paths that may have changed since the last one, in the folders that are listed.
func (t *tree) sweep(now time.Time) (changed []domain.Path) {
	var mu sync.Mutex
	relist := func(folders []domain.Path) {
		for _, folder := range folders {
			found := t.relist(folder, t.listings[folder], now)
			mu.Lock()
			changed = append(changed, found...)
			mu.Unlock()
		}
	}
	const leastShare = 4 // Fewer folders are not worth another thread.
	folders := slices.Collect(maps.Keys(t.listings))
	own := min(len(folders), max(leastShare, len(folders)/runtime.GOMAXPROCS(0)+1))
	var workers sync.WaitGroup
	for share := range slices.Chunk(folders[own:], own+1) {
		workers.Go(func() { relist(share) })
	}
	relist(folders[:own])
	workers.Wait()
	return changed
}

// relist brings a listing up to date, and returns what differs. It reads the names
// again only if the folder's own stamp says that they may have changed.
func (t *tree) relist(folder domain.Path, l *listing, now time.Time) (changed []domain.Path) {
	fd, err := unix.Open(t.abs(folder), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		*l = listing{}
		return []domain.Path{folder}
	}
	dir := os.NewFile(uintptr(fd), string(folder))
	defer dir.Close()
	if own := stampAt(fd, "."); own != l.stamp || !l.settled {
		names, err := dir.Readdirnames(0)
		changed = l.rename(folder, names)
		l.seen = seen{stamp: own, settled: err == nil && own.settled(now)}
	}
	for i, e := range l.entries {
		s := stampAt(fd, e.name)
		if s.Mode.IsDir() { // What it holds is another listing's concern.
			s = stamp{Mode: s.Mode, Inode: s.Inode}
		}
		if s != e.stamp || !e.settled && !t.stillHolds(join(folder, e.name), s) {
			changed = append(changed, join(folder, e.name))
		}
		l.entries[i].stamp, l.entries[i].settled = s, s.settled(now)
	}
	return changed
}

// rename makes the entries those with the names, and returns the paths that are gone.
func (l *listing) rename(folder domain.Path, names []string) (gone []domain.Path) {
	slices.Sort(names)
	entries := make([]seen, 0, len(names))
	for _, name := range names {
		if e, _ := l.find(name); folder != "" || name != ".git" {
			entries = append(entries, seen{name: name, stamp: e.stamp, settled: e.settled})
		}
	}
	for _, e := range l.entries {
		if _, kept := slices.BinarySearch(names, e.name); !kept {
			gone = append(gone, join(folder, e.name))
		}
	}
	l.entries = entries
	return gone
}

// stillHolds settles by its content whether a file changed again within one tick of the clock.
func (t *tree) stillHolds(p domain.Path, s stamp) bool {
	known := t.files[p]
	return known.Stamp == s && known.Saved() && holds(t.abs(p), known.Version)
}

// cover lists the folders that the state looks into, and forgets the others. What has
// changed since began counts as changed at the next sweep, since git may have missed it.
func (t *tree) cover(s *state, began time.Time) {
	listings := make(map[domain.Path]*listing, len(t.listings))
	var visit func(folder domain.Path)
	visit = func(folder domain.Path) {
		l := t.listings[folder]
		if l == nil {
			l = &listing{}
			t.relist(folder, l, began)
		}
		listings[folder] = l
		for _, e := range l.entries {
			if !e.stamp.Mode.IsDir() {
				continue
			}
			p := join(folder, e.name)
			_, unseen := s.Unseen[p]
			if (!unseen && !t.trackedOnly || s.watched[p] || t.index.value.folders[p]) && e.name != ".git" && !slices.Contains(s.Inner, p) {
				visit(p)
			}
		}
	}
	visit("")
	t.listings = listings
}
