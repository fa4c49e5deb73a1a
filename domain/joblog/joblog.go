// Package joblog picks a few lines from a CI job's log as it streams by. Its memory
// does not grow with the log. What it returns is untrusted, and not yet redacted.
package joblog

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// The sizes of excerpts, in bytes and in lines.
const (
	briefBytes, pageBytes = 6000, 16000
	endingLines           = 30
	pageLines             = 200
)

// Excerpt is a writer that keeps part of a log.
type Excerpt struct {
	// pick looks at the latest line.
	pick   func(text []byte, endsScript bool)
	budget int
	// found holds the passages around the lines that were picked, the most telling first.
	// Those that want more lines are in open too.
	found [3][]*passage
	open  []*passage
	// tail is how many lines before the end are kept, and ending those before the script's end.
	tail   int
	ending *passage

	count, keyEnds int
	partial        []byte
	recent         [pageLines][]byte
}

// passage is lines that follow each other, up to the one numbered last.
type passage struct {
	first, last int
	lines       []string
}

// Telling keeps what most likely says why a job failed: its first failures and
// errors, its last errors, and the end of the step that failed.
func Telling() *Excerpt {
	e := &Excerpt{budget: briefBytes, tail: endingLines}
	e.pick = func(text []byte, endsScript bool) {
		switch failed, early, late := &e.found[0], &e.found[1], &e.found[2]; {
		case endsScript:
			e.ending = e.around(endingLines-1, 0)
		case len(e.open) > 0:
		case len(*failed) < 4 && shows(text, failures):
			*failed = append(*failed, e.around(4, 12))
		case !shows(text, errorsOf):
		case len(*early) < 2:
			*early = append(*early, e.around(1, 5))
		default:
			*late = append((*late)[max(0, len(*late)-1):], e.around(1, 5))
		}
	}
	return e
}

// From keeps a page that begins at a line, counted from 1. With 0 it keeps the last.
func From(line int) *Excerpt {
	e := &Excerpt{budget: pageBytes}
	if line == 0 {
		e.tail = pageLines
	}
	e.pick = func([]byte, bool) {
		if e.count == line {
			e.found[0] = []*passage{e.around(0, pageLines-1)}
		}
	}
	return e
}

// Search keeps the first passages, from a line on, that hold the text in any letter case.
func Search(text string, from int) *Excerpt {
	e, wanted := &Excerpt{budget: pageBytes}, bytes.ToLower([]byte(text))
	e.pick = func(line []byte, _ bool) {
		if e.count >= from && len(e.found[0]) < pageLines/5 && bytes.Contains(bytes.ToLower(line), wanted) {
			e.found[0] = append(e.found[0], e.around(2, 4))
		}
	}
	return e
}

func (e *Excerpt) take(text []byte, endsScript bool) {
	e.count++
	slot := &e.recent[e.count%pageLines]
	*slot = append((*slot)[:0], text...)
	e.open = slices.DeleteFunc(e.open, func(p *passage) bool { return p.last < e.count })
	for _, p := range e.open {
		p.lines = append(p.lines, shortened(text))
	}
	e.pick(text, endsScript)
}

// around begins a passage at the latest line.
func (e *Excerpt) around(before, after int) *passage {
	p := &passage{first: max(1, e.count-before), last: e.count + after}
	for n := p.first; n <= e.count; n++ {
		p.lines = append(p.lines, shortened(e.recent[n%pageLines]))
	}
	e.open = append(e.open, p)
	return p
}

// Text ends the log and returns the passages, each under the number of its first
// line. It is empty if there are none.
func (e *Excerpt) Text() string {
	if len(e.partial) > 0 {
		e.endLine()
	}
	kept := e.withinBudget()
	var text strings.Builder
	for _, n := range slices.Sorted(maps.Keys(kept)) {
		if _, follows := kept[n-1]; !follows {
			fmt.Fprintf(&text, "[line %d of %d]\n", n, e.count)
		}
		text.WriteString(kept[n] + "\n")
	}
	return strings.TrimSpace(text.String())
}

// withinBudget gives the ending its last lines first, and half of the budget unless there is nothing else.
func (e *Excerpt) withinBudget() map[int]string {
	kept, left, passages := map[int]string{}, e.budget, slices.Concat(e.found[:]...)
	keep := func(lines iter.Seq2[int, string], first, reserve int) {
		for i, line := range lines {
			if _, known := kept[first+i]; !known && left-len(line) <= reserve {
				return
			} else if !known {
				kept[first+i], left = line, left-len(line)-1
			}
		}
	}
	if e.tail > 0 {
		ending := cmp.Or(e.ending, e.around(e.tail-1, 0))
		keep(slices.Backward(ending.lines), ending.first, min(len(passages), 1)*e.budget/2)
	}
	for _, p := range passages {
		keep(slices.All(p.lines), p.first, 0)
	}
	return kept
}
