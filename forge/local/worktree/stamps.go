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
