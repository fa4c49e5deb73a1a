package authorship

import (
	"slices"
	"strings"
)

// edit is how a file came to have a new text.
type edit struct {
	by Owner
	// carries is set if lines were put there rather than written, so that those
	// which come back, or go again, keep their history.
	carries bool
	// keepsAgents is set if the new text has uncommitted lines of the agent's.
	keepsAgents bool
	// shelved holds the lines of the HEAD before, which a switch of branch takes away unedited.
	shelved map[*line]bool
	// expected holds the lines of a stash entry that was applied too, and so took out the others.
	expected map[*line]bool
}

// change returns the weave after the edit, and the lines that are new to it.
func (w weave) change(text []string, e edit) (_, added weave) {
	w, lines, gaps := w.align(text)
	e.keepsAgents = slices.ContainsFunc(lines, func(l *line) bool { return l.author == Agent && !l.committed })
	var blocks []weave
	for _, g := range gaps {
		blocks = append(blocks, g.apply(e))
	}
	if e.carries || e.by == User {
		w.recognise(blocks, e)
	}
	added = slices.Concat(blocks...)
	return w.realigned(added), added
}

// realigned undoes the guess that a committed line has moved, where it was its neighbour that did.
func (w weave) realigned(added weave) weave {
	committed := w.where(func(l *line) bool { return l.committed })
	removed := committed.where(isAbsent).byText()
	if slices.ContainsFunc(added, func(l *line) bool { return removed[l.text] != nil }) {
		return w.commit(committed.texts())
	}
	return w
}

// recognise gives their authors to the uncommitted lines that have come back in
// another place. What the user types may hold some by chance, but not all.
func (w weave) recognise(blocks []weave, e edit) {
	twins := w.where(func(l *line) bool { return !l.present && !l.committed && !l.copied }).byText()
	isFresh := func(l *line) bool { return twins[l.text] == nil && substance([]string{l.text}) > 0 }
	for _, block := range blocks {
		if !e.carries && slices.ContainsFunc(block, isFresh) {
			continue
		}
		var twin *line // A line without words goes with the one before it.
		for _, l := range block {
			if twins[l.text] != nil || isFresh(l) {
				twin = twins[l.text]
			}
			if twin != nil {
				l.author, l.tangled = twin.author, twin.tangled
			}
		}
	}
}

func (g gap) apply(e edit) (added weave) {
	wanted := set(g.wanted)
	removed := g.old.where(func(l *line) bool { return l.present && !wanted[l] })
	added = g.wanted.where(isNew)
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
		if e.expected != nil && !e.expected[l] {
			l.remover = User
		} else if !e.carries || l.remover == nobody {
			l.remover = e.by
		}
	}
	written, replaced := added, removed
	if e.by != User {
		written, replaced = respaced(added, removed, e.by)
	}
	g.credit(written, replaced, e)
	return added
}

// respaced leaves its author to an uncommitted line of which only the spaces have
// changed, as under a formatter. It returns the other lines.
func respaced(added, removed weave, by Owner) (_, _ weave) {
	bare := func(l *line) string { return strings.Join(strings.Fields(l.text), "") }
	earlier, paired := map[string]weave{}, map[*line]bool{}
	for _, l := range removed {
		earlier[bare(l)] = append(earlier[bare(l)], l)
	}
	for _, l := range added {
		if text := bare(l); len(earlier[text]) > 0 {
			was := earlier[text][0]
			earlier[text], paired[l], paired[was] = earlier[text][1:], true, true
			l.author, l.tangled = was.author, was.tangled
			if was.committed || was.copied {
				l.author = by
			}
		}
	}
	unpaired := func(l *line) bool { return !paired[l] }
	return added.where(unpaired), removed.where(unpaired)
}

// credit gives the added lines their author. One that is an edit of the user's
// line stays the user's.
func (g gap) credit(added, removed weave, e edit) {
	of := func(author Owner) []string {
		return removed.where(func(l *line) bool {
			return l.author == author && !l.committed && !l.copied && (e.keepsAgents || !e.shelved[l])
		}).texts()
	}
	users, agents := of(User), of(Agent)
	editsUsers, editsAgents := isEditOf(users), isEditOf(agents)
	kept := false
	for _, l := range added {
		// If all of the agent's work in the file has gone, as into a stash, nothing is left to be tangled with.
		l.author, l.tangled = e.by, e.by == User && !e.carries && len(agents) > 0 && (e.keepsAgents || editsAgents(l.text))
		if e.by != User && editsUsers(l.text) {
			l.author, l.tangled, kept = User, e.by == Agent || slices.ContainsFunc(removed, isTangled), true
		}
	}
	if e.by == Agent && !e.carries && !kept && len(added) > 0 && len(users) > 0 { // The agent has overruled the user's edit here.
		for _, l := range g.old.where(isAbsent) {
			l.remover = Agent
		}
	}
}

func isTangled(l *line) bool { return l.tangled }
