package authorship

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// hunk replaces old[from:to] by new[start:end].
type hunk struct{ from, to, start, end int }

// hunks returns the differences between two lists of lines. The search for the
// shortest is bounded, so it runs between lines that occur once in both lists.
func hunks(a, b []string) (found []hunk) {
	i, j := 0, 0
	for _, anchor := range append(anchors(a, b), [2]int{len(a), len(b)}) {
		if !slices.Equal(a[i:anchor[0]], b[j:anchor[1]]) {
			for _, d := range lcs.DiffLines(a[i:anchor[0]], b[j:anchor[1]]) {
				found = append(found, hunk{i + d.Start, i + d.End, j + d.ReplStart, j + d.ReplEnd})
			}
		}
		i, j = anchor[0]+1, anchor[1]+1
	}
	for n := range found {
		slide(found, n, b)
	}
	return found
}

// anchors returns the longest rising series of positions of lines that are unique in both lists.
func anchors(a, b []string) [][2]int {
	inA, inB := positions(a), positions(b)
	var pairs [][2]int
	var previous, tails []int
	for i, text := range a {
		j, shared := inB[text]
		if !shared || j < 0 || inA[text] < 0 {
			continue
		}
		length := sort.Search(len(tails), func(n int) bool { return pairs[tails[n]][1] > j })
		pairs, previous = append(pairs, [2]int{i, j}), append(previous, -1)
		if length > 0 {
			previous[len(pairs)-1] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, 0)
		}
		tails[length] = len(pairs) - 1
	}
	series := make([][2]int, len(tails))
	for n, at := len(tails)-1, -1; n >= 0; n-- {
		if at < 0 {
			at = tails[n]
		}
		series[n], at = pairs[at], previous[at]
	}
	return series
}

// positions says where each line is, or -1 if it occurs more than once.
func positions(lines []string) map[string]int {
	at := make(map[string]int, len(lines))
	for i, text := range lines {
		if _, seen := at[text]; seen {
			i = -1
		}
		at[text] = i
	}
	return at
}

// slide moves an insertion that could be in several places to where it is a block
// of its own, so that a new function does not borrow its neighbour's closing brace.
func slide(all []hunk, n int, b []string) {
	h, first, last := all[n], 0, len(b)
	if h.from != h.to {
		return
	}
	if n > 0 {
		first = all[n-1].end
	}
	if n+1 < len(all) {
		last = all[n+1].start
	}
	for h.start > first && b[h.start-1] == b[h.end-1] {
		h = h.shifted(-1)
	}
	blank := func(i int) bool { return strings.TrimSpace(b[i]) == "" }
	best := h
	for ; ; h = h.shifted(1) {
		if blank(h.end-1) || blank(h.start) || !blank(best.end-1) && !blank(best.start) {
			best = h
		}
		if h.end >= last || b[h.start] != b[h.end] {
			break
		}
	}
	all[n] = best
}

func (h hunk) shifted(by int) hunk { return hunk{h.from + by, h.to + by, h.start + by, h.end + by} }
