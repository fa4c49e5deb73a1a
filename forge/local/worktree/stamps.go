package worktree

import (
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"docket/domain"
	"docket/domain/journal"
)

// stampAll gives each candidate its stamp, and notes the folders above them. What
// lies beyond a link is not in the working tree.
func (t *tree) stampAll(wanted []candidate, found map[domain.Path]file) {
	isFolder := map[domain.Path]bool{"": true}
	var check func(folder domain.Path) bool
	check = func(folder domain.Path) bool {
		is, checked := isFolder[folder]
		if !checked && check(parent(folder)) {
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
		if i == 0 || parent(c.path) != parent(wanted[i-1].path) {
			check(parent(c.path))
		}
	}
	const few = 1000
	var workers sync.WaitGroup
	for share := range slices.Chunk(wanted, max(few, len(wanted)/runtime.GOMAXPROCS(0)+1)) {
		workers.Go(func() { t.stampShare(share, isFolder) })
	}
	workers.Wait()
}

// stampShare opens each folder once, which spares the system most of its work.
func (t *tree) stampShare(share []candidate, isFolder map[domain.Path]bool) {
	for len(share) > 0 {
		folder, n := parent(share[0].path), 1
		for n < len(share) && parent(share[n].path) == folder {
			n++
		}
		if isFolder[folder] {
			t.stampSiblings(folder, share[:n])
		}
		share = share[n:]
	}
}

func (t *tree) stampSiblings(folder domain.Path, siblings []candidate) {
	open, err := unix.Open(t.abs(folder), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err == nil {
		defer unix.Close(open) //nolint:errcheck // It was only read.
	}
	for i, c := range siblings {
		if err == nil {
			siblings[i].stamp = stampAt(open, base(c.path))
		} else {
			siblings[i].stamp = stampOf(t.abs(c.path))
		}
	}
}
