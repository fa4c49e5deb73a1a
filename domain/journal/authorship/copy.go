package authorship

import (
	"slices"
	"strings"
)

// telling is the substance that a stretch of lines needs to count as a copy rather
// than a coincidence, as for git blame -C.
const telling = 40

// mostPlaces bounds the places with which one line is compared.
const mostPlaces = 8

// original is a stretch of lines that a step may copy: a file, or what the agent has cut from one.
type original struct {
	lines []line
	// deleted holds, by the line that follows them, committed lines that the user took out.
	deleted map[int][]string
	// cutAt is the number of the step that cut it, or 0 for a file.
	cutAt int
}

// originalOf returns nil for a file that is all the agent's to pass on.
func originalOf(w weave) *original {
	if !slices.ContainsFunc(w, (*line).isOthers) {
		return nil
	}
	o := &original{deleted: map[int][]string{}}
	for _, l := range w {
		switch {
		case l.text == exists || l.text == executable:
		case l.present:
			o.lines = append(o.lines, *l)
		case l.changedBy() == User:
			o.deleted[len(o.lines)] = append(o.deleted[len(o.lines)], l.text)
		}
	}
	return o
}

func (l *line) isOthers() bool { return l.changedBy() == User || l.changedBy() == Unclear }

// cuttings returns the stretches of uncommitted lines, other than the agent's, that are gone now.
func cuttings(before weave, step int) (cut []*original) {
	within := false
	for _, l := range before {
		was := *l
		was.present = true
		gone := !l.present && was.isOthers() && l.text != exists && l.text != executable
		if gone && !within {
			cut = append(cut, &original{cutAt: step})
		}
		if gone {
			cut[len(cut)-1].lines = append(cut[len(cut)-1].lines, was)
		}
		within = gone
	}
	return cut
}

// library finds the lines of originals by their text, however it is indented.
type library map[string][]place

type place struct {
	*original
	at int
}

func (l *line) key() string { return strings.TrimSpace(l.text) }

func (lib library) add(originals ...*original) {
	for _, o := range originals {
		for i := range o.lines {
			places := lib[o.lines[i].key()]
			lib[o.lines[i].key()] = append(places[max(0, len(places)+1-mostPlaces):], place{o, i})
		}
	}
}

// match is a stretch of added lines that an original has too, from its place on.
type match struct {
	place
	lines weave
	// end is the index of the next added line.
	end int
}

// around returns all that matches before and after one added line.
func (p place) around(added weave, i int) match {
	from, to := i, i
	for from > 0 && p.at > 0 && added[from-1].key() == p.lines[p.at-1].key() {
		from, p.at = from-1, p.at-1
	}
	for to < len(added) && p.at+to-from < len(p.lines) && added[to].key() == p.lines[p.at+to-from].key() {
		to++
	}
	return match{place: p, lines: added[from:to], end: to}
}

// copying finds, among the lines that one step adds, those that it did not write.
type copying struct {
	step        int
	files, cuts library
	// shared holds the texts that are no sign of a copy from the user, such as a
	// licence's, because the step could have had them from a commit.
	shared map[string]bool
}

// isTelling reports whether the match is too long for a coincidence, or a whole file.
func (c copying) isTelling(m match) bool {
	whole := m.cutAt == 0 && len(m.lines) == len(m.original.lines)
	return whole || substance(m.lines.where(func(l *line) bool { return !c.shared[l.key()] }).texts()) >= telling || m.cutAt == 0 && m.lacksLines()
}

// lacksLines reports whether a long match of committed lines shows a deletion of the user's.
func (m match) lacksLines() bool { return len(m.deleted) > 0 && substance(m.lines.texts()) >= telling }

// isMove reports whether the match is all of something that was cut a moment ago, and not committed since.
func (c copying) isMove(m match) bool {
	const lately = 8
	private := m.cutAt == c.step || slices.ContainsFunc(m.lines, func(l *line) bool { return !c.shared[l.key()] })
	return m.cutAt > 0 && c.step-m.cutAt <= lately && len(m.lines) == len(m.original.lines) && private
}

// longest returns the best match that holds an added line, or none.
func (c copying) longest(added weave, i int) (best match) {
	if substance([]string{added[i].text}) == 0 {
		return best
	}
	for _, p := range slices.Concat(c.files[added[i].key()], c.cuts[added[i].key()]) {
		if m := p.around(added, i); len(m.lines) > len(best.lines) && (c.isTelling(m) || c.isMove(m)) {
			best = m
		}
	}
	return best
}

// credit gives those of the added lines that were copied the authors that they had before.
func (c copying) credit(w, added weave) weave {
	added = added.where(func(l *line) bool { return l.text != exists && l.text != executable })
	before, after := map[*line][]string{}, map[*line][]string{}
	for i := 0; i < len(added); i++ {
		m := c.longest(added, i)
		if m.lines == nil {
			continue
		}
		doubtful := !c.isTelling(m) && m.cutAt != c.step // Then the file waits for the user.
		for n, l := range m.lines {
			source := m.original.lines[m.at+n]
			if by := source.changedBy(); by == User || by == Unclear && l.author == Agent {
				l.author, l.tangled = by, source.tangled || doubtful && by == User && l.author != User
			}
			before[l] = m.deleted[m.at+n]
			if m.at+n == len(m.original.lines)-1 {
				after[l] = m.deleted[m.at+n+1]
			}
		}
		added, i = added[m.end:], -1
	}
	if len(before) == 0 {
		return w
	}
	var copied weave
	for _, l := range w {
		copied = append(append(append(copied, ghosts(before[l])...), l), ghosts(after[l])...)
	}
	return copied
}

// ghosts stands for lines that a copy lacks only because of the user's edit.
func ghosts(texts []string) (lines weave) {
	for _, text := range texts {
		lines = append(lines, &line{text: text, author: Agent, remover: User, copied: true})
	}
	return lines
}
