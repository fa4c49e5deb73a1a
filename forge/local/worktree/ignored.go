package worktree

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
)

// ignoredAllowance bounds the ignored files that are saved although no command names them.
var ignoredAllowance = allowance{bytes: 64 << 20, files: 2_000}

// hoard is a choice of ignored files.
type hoard struct {
	room           allowance
	files, folders []domain.Path
	// large files get the room that is left at the end. Skipped folders are a tool's, or repositories.
	large, skipped []domain.Path
}

// add reports whether there was room.
func (h *hoard) add(p domain.Path, size int64) bool {
	switch {
	case size > large:
		h.large = append(h.large, p)
	case h.room.take(size):
		h.files = append(h.files, p)
	default:
		return false
	}
	return true
}

// addIgnored adds the ignored files that may be somebody's work, which a script can
// delete unseen: first the single ones, then those of each folder that fits whole.
func (v *survey) addIgnored(files, folders []domain.Path) {
	const mostSingle = 512 // More are a compiler's.
	h := hoard{room: ignoredAllowance}
	for _, p := range topFirst(files)[:min(len(files), mostSingle)] {
		if v.kind(parent(p)) == journal.Work {
			h.add(p, stampOf(v.abs(p)).Size)
		}
	}
	for _, folder := range topFirst(folders) {
		if more := h; v.store != nil && v.explore(folder, &more) {
			h, v.state.Unseen[folder] = more, false
		} else {
			v.passedOver[clone(folder)] = v.state.began
		}
	}
	for _, p := range slices.Concat(h.large, h.skipped) {
		v.state.Unseen[p] = true
	}
	for _, folder := range h.folders {
		v.state.watched[folder] = true
	}
	h.large = slices.DeleteFunc(h.large, func(p domain.Path) bool { return !h.room.take(stampOf(v.abs(p)).Size) })
	for _, p := range slices.Concat(h.files, h.large) {
		v.want(p, ignored, footprint.CleansIgnored)
	}
}

func topFirst(paths []domain.Path) []domain.Path {
	depth := func(p domain.Path) int { return strings.Count(string(p), "/") }
	slices.SortFunc(paths, func(a, b domain.Path) int { return cmp.Or(depth(a)-depth(b), cmp.Compare(a, b)) })
	return paths
}

// explore adds an ignored folder, and reports whether all that it holds fits.
func (v *survey) explore(folder domain.Path, h *hoard) bool {
	if v.state.began.Sub(v.passedOver[folder]) < trustFor {
		h.skipped = append(h.skipped, folder)
		return true
	}
	entries, few := v.entriesOf(folder, h.room.files)
	if !few {
		return false
	}
	v.marked[folder] = slices.ContainsFunc(entries, func(e seen) bool { return journal.IsMarker(e.name) })
	if v.kind(folder) != journal.Work || v.store.IsIn(v.abs(folder)) || slices.ContainsFunc(entries, func(e seen) bool { return e.name == ".git" }) {
		h.skipped, v.passedOver[clone(folder)] = append(h.skipped, folder), v.state.began
		return true
	}
	h.folders = append(h.folders, folder)
	return !slices.ContainsFunc(entries, func(e seen) bool {
		if e.stamp.Mode.IsDir() {
			return !h.room.take(0) || !v.explore(join(folder, e.name), h)
		}
		return !h.add(join(folder, e.name), e.stamp.Size)
	})
}

// entriesOf lists a folder, unless it has too many.
func (v *survey) entriesOf(folder domain.Path, most int) (entries []seen, few bool) {
	if l := v.listings[folder]; l != nil {
		return l.entries, true
	}
	dir, err := os.Open(v.abs(folder))
	if err != nil {
		return nil, false
	}
	defer dir.Close()
	if names, _ := dir.Readdirnames(most + 1); len(names) > most {
		return nil, false
	}
	var l listing
	v.relist(folder, &l, v.state.began)
	return l.entries, true
}
