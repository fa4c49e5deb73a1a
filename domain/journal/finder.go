package journal

import (
	"slices"
	"strings"
)

// Lines splits a text, whichever line ends it has.
func Lines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// Writes reports whether the change can have brought new lines, rather than those of git or of a copy.
func (c Change) Writes() bool { return c.Cause == Written || c.Cause == Unclear }

// Finder picks, among changes to a file, the one that wrote a line. The line is
// known by its text and its neighbours, since its number changes.
type Finder struct {
	// shapes are the line with both neighbours, with either, and alone unless the file repeats it.
	shapes [][]string
	line   []string
	best   int
}

// NewFinder returns one for the line at an index of a file as it is now.
func NewFinder(lines []string, index int) *Finder {
	from, to := max(index-1, 0), min(index+2, len(lines))
	f := &Finder{line: lines[index : index+1], shapes: [][]string{lines[from:to]}}
	for _, shape := range [][]string{lines[from : index+1], lines[index:to], f.line} {
		if occurrences(lines, shape) == 1 {
			f.shapes = append(f.shapes, shape)
		}
	}
	f.best = len(f.shapes)
	return f
}

// Better reports whether a change added the line in more of its surroundings than
// any that it was shown before. Show it the newest first.
func (f *Finder) Better(before, after string) bool {
	old, now := Lines(strings.TrimPrefix(before, "\ufeff")), Lines(strings.TrimPrefix(after, "\ufeff"))
	added := func(shape []string) bool { return occurrences(now, shape) > occurrences(old, shape) }
	fit := slices.IndexFunc(f.shapes[:f.best], added)
	if fit < 0 || !added(f.line) {
		return false
	}
	f.best = fit
	return true
}

// Sure reports whether no change can be better.
func (f *Finder) Sure() bool { return f.best == 0 }

func occurrences(lines, shape []string) (count int) {
	for i := 0; i+len(shape) <= len(lines); i++ {
		if slices.Equal(lines[i:i+len(shape)], shape) {
			count++
		}
	}
	return count
}
