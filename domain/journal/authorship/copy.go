package authorship

// telling is the substance that a stretch of lines needs to count as a copy rather
// than a coincidence, as for git blame -C. A whole file needs none.
const telling = 40

// mostOriginals bounds the files that one file is compared with, unless one is its exact twin.
const mostOriginals = 32

// original is a file as it was when a step may have copied from it.
type original struct {
	lines []line
	texts []string
	// deleted holds, by the line that follows them, committed lines that the user took out.
	deleted map[int][]string
	// uncommitted is set if some of it is not the agent's to pass on.
	uncommitted bool
}

func originalOf(w weave) original {
	o := original{deleted: map[int][]string{}}
	for _, l := range w {
		by := l.changedBy()
		o.uncommitted = o.uncommitted || by == User || by == Unclear
		switch {
		case l.text == exists || l.text == executable:
		case l.present:
			o.lines, o.texts = append(o.lines, *l), append(o.texts, l.text)
		case by == User:
			o.deleted[len(o.lines)] = append(o.deleted[len(o.lines)], l.text)
		}
	}
	return o
}

// copyInto gives those of the added lines that were copied from the original the
// authors that they had there.
func (o original) copyInto(w, added weave) weave {
	if len(added) == 0 {
		return w
	}
	added = added.where(func(l *line) bool { return l.text != exists && l.text != executable })
	before, after := map[*line][]string{}, map[*line][]string{}
	for h := range common(o.texts, added.texts()) {
		if h.to-h.from < len(o.texts) && substance(o.texts[h.from:h.to]) < telling {
			continue
		}
		for i := h.from; i < h.to; i++ {
			source, l := o.lines[i], added[h.start+i-h.from]
			if by := source.changedBy(); by == User || by == Unclear && l.author == Agent {
				l.author, l.tangled = by, source.tangled
			}
			before[l] = o.deleted[i]
			if i == len(o.lines)-1 {
				after[l] = o.deleted[i+1]
			}
		}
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
