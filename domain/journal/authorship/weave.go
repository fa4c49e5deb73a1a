package authorship

import (
	"slices"
)

// line is one that a file has, or once had.
type line struct {
	text string
	// author wrote it, and remover last took it out.
	author, remover Owner
	// present is set if the file has it now, and committed if HEAD has.
	present, committed bool
	// copied is set if it was committed in the file that it was copied from.
	copied bool
	// tangled is set if it is the user's edit of a line of the agent's, or the reverse.
	tangled bool
}

// weave is every line that a file has had, in order. A line that comes back, as
// from a stash, is found here again with its author.
type weave []*line

func (w weave) texts() []string {
	texts := make([]string, len(w))
	for i, l := range w {
		texts[i] = l.text
	}
	return texts
}

func (w weave) where(keep func(*line) bool) weave {
	return slices.DeleteFunc(slices.Clone(w), func(l *line) bool { return !keep(l) })
}

func isPresent(l *line) bool { return l.present }
func isAbsent(l *line) bool  { return !l.present }
func isNew(l *line) bool     { return l.author == nobody }

// gap is a place where a new text differs from the lines that are present.
type gap struct {
	// old is all that the weave had there, and wanted what the new text has:
	// lines of old that come back, and new ones, which have no author yet.
	old, wanted weave
}

// align finds the text's lines in the weave and adds those that it lacks. It
// returns the weave, the text's lines, and the gaps.
func (w weave) align(text []string) (aligned, lines weave, gaps []gap) {
	var at []int
	for i, l := range w {
		if l.present {
			at = append(at, i)
		}
	}
	at = append(at, len(w))
	present, done, matched := w.where(isPresent), 0, 0
	for _, h := range hunks(present.texts(), text) {
		start := 0
		if h.from > 0 {
			start = max(done, at[h.from-1]+1)
		}
		g := gap{old: w[start:at[h.to]]}
		var merged weave
		merged, g.wanted = g.old.receive(text[h.start:h.end])
		aligned = append(append(aligned, w[done:start]...), merged...)
		lines = append(append(lines, present[matched:h.from]...), g.wanted...)
		gaps, done, matched = append(gaps, g), at[h.to], h.to
	}
	return append(aligned, w[done:]...), append(lines, present[matched:]...), gaps
}

// receive finds the text among the lines of a gap, and adds what is new.
func (w weave) receive(text []string) (merged, wanted weave) {
	done := 0
	for _, h := range hunks(w.texts(), text) {
		merged, wanted = append(merged, w[done:h.to]...), append(wanted, w[done:h.from]...)
		for _, text := range text[h.start:h.end] {
			l := &line{text: text}
			merged, wanted = append(merged, l), append(wanted, l)
		}
		done = h.to
	}
	return append(merged, w[done:]...), append(wanted, w[done:]...)
}

// commit returns the weave after HEAD has come to hold the text. What HEAD has and
// the file lacks counts as removed by the user, unless it is known by whom.
func (w weave) commit(text []string) weave {
	w, lines, _ := w.withoutMoved().align(text)
	removed := w.where(func(l *line) bool { return l.committed && !l.present })
	old, twins := set(removed), removed.byText()
	for _, l := range lines.where(isNew) {
		l.author, l.remover = User, User
		if twin := twins[l.text]; twin != nil { // HEAD has it elsewhere among the uncommitted lines.
			l.remover = twin.remover
		}
	}
	for _, l := range w {
		l.committed = false
	}
	for _, l := range lines {
		l.committed, l.tangled, l.copied = true, false, false
	}
	return w.where(func(l *line) bool { return l.committed || !old[l] })
}

// withoutMoved forgets the earlier places of the uncommitted lines that are present.
func (w weave) withoutMoved() weave {
	present := w.where(func(l *line) bool { return l.present && !l.committed }).byText()
	return w.where(func(l *line) bool { return l.present || l.committed || present[l.text] == nil })
}

// expect adds those lines of a text that the weave lacks, as the user's and absent for now.
func (w weave) expect(text []string) (_ weave, expected map[*line]bool) {
	w, lines, _ := w.align(text)
	for _, l := range lines.where(isNew) {
		l.author, l.remover = User, User
	}
	return w, set(lines)
}

// byText holds the latest line with each text, unless that has no words.
func (w weave) byText() map[string]*line {
	lines := map[string]*line{}
	for _, l := range w {
		if substance([]string{l.text}) > 0 {
			lines[l.text] = l
		}
	}
	return lines
}

func set(lines weave) map[*line]bool {
	has := make(map[*line]bool, len(lines))
	for _, l := range lines {
		has[l] = true
	}
	return has
}
