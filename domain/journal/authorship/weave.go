package authorship

import (
	"slices"
	"strings"
	"unicode"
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
	w, lines, _ := w.align(text)
	old := set(w.where(func(l *line) bool { return l.committed && !l.present }))
	for _, l := range w {
		l.committed = false
	}
	for _, l := range lines {
		l.committed, l.tangled, l.copied = true, false, false
		if l.author == nobody {
			l.author, l.remover = User, User
		}
	}
	return w.where(func(l *line) bool { return l.committed || !old[l] })
}

func set(lines weave) map[*line]bool {
	has := make(map[*line]bool, len(lines))
	for _, l := range lines {
		has[l] = true
	}
	return has
}

// edit is how a file came to have a new text.
type edit struct {
	by Owner
	// carries is set if lines were put there rather than written, so that those
	// which come back, or go again, keep their history.
	carries bool
}

// change returns the weave after the edit, and the lines that are new to it.
func (w weave) change(text []string, e edit) (_, added weave) {
	w, _, gaps := w.align(text)
	for _, g := range gaps {
		added = append(added, g.apply(e)...)
	}
	return w, added
}

func (g gap) apply(e edit) (added weave) {
	wanted := set(g.wanted)
	removed := g.old.where(func(l *line) bool { return l.present && !wanted[l] })
	added = g.wanted.where(func(l *line) bool { return l.author == nobody })
	back := g.wanted.where(func(l *line) bool { return l.author != nobody && !l.present })
	if !e.carries && len(added) > 0 && substance(back.texts()) == 0 { // A brace or a blank line is no sign of who wrote it.
		added = append(added, back.where(func(l *line) bool { return !l.committed })...)
	}
	for _, l := range g.wanted {
		l.present = true
		if !e.carries {
			l.remover = nobody
		}
	}
	for _, l := range removed {
		l.present = false
		if !e.carries || l.remover == nobody {
			l.remover = e.by
		}
	}
	g.credit(added, removed, e)
	return added
}

// credit gives the added lines their author. One that is an edit of the user's
// line stays the user's.
func (g gap) credit(added, removed weave, e edit) {
	of := func(author Owner) weave {
		return removed.where(func(l *line) bool { return l.author == author && !l.committed && !l.copied })
	}
	replaced := of(User).texts()
	users := words(replaced)
	kept := false
	for _, l := range added {
		l.author, l.tangled = e.by, e.by == User && !e.carries && len(of(Agent)) > 0
		if e.by != User && (resembles(l.text, users) || extends(l.text, replaced)) {
			l.author, l.tangled, kept = User, e.by == Agent || slices.ContainsFunc(removed, isTangled), true
		}
	}
	if e.by == Agent && !e.carries && !kept && len(of(User)) > 0 { // The agent has overruled the user's edit here.
		for _, l := range g.old.where(isAbsent) {
			l.remover = Agent
		}
	}
}

func isTangled(l *line) bool { return l.tangled }

func isWordBreak(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func words(lines []string) map[string]bool {
	found := map[string]bool{}
	for _, text := range lines {
		for word := range strings.FieldsFuncSeq(text, isWordBreak) {
			found[word] = true
		}
	}
	return found
}

// resembles reports whether at least half of the line is made of the words.
func resembles(text string, known map[string]bool) bool {
	shared := 0
	for word := range strings.FieldsFuncSeq(text, isWordBreak) {
		if known[word] {
			shared += len(word)
		}
	}
	return shared > 0 && 2*shared >= substance([]string{text})
}

// extends reports whether the line has at least half of one of the first few others in it.
func extends(text string, others []string) bool {
	const few = 20
	has := words([]string{text})
	return slices.ContainsFunc(others[:min(len(others), few)], func(other string) bool { return resembles(other, has) })
}

// substance counts the bytes in the words of some lines.
func substance(lines []string) (n int) {
	for _, text := range lines {
		for word := range strings.FieldsFuncSeq(text, isWordBreak) {
			n += len(word)
		}
	}
	return n
}
