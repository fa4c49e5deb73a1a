package worktree

import (
	"docket/domain"
	"docket/domain/journal"
)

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
	const most = 256
	for folder, l := range t.listings {
		for _, e := range l.entries {
			if mode := e.stamp.Mode; mode&0o044 != 0 || !mode.IsDir() && !mode.IsRegular() || e.stamp.Size > smallIgnored {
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
