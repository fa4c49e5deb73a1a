package authorship

import (
	"cmp"
	"slices"
	"strings"
)

// Dictation is the text that a call was given to write, by which its changes can be
// told from those that somebody else makes to the file while the call is open.
type Dictation struct {
	// Texts are those that it puts in or takes out.
	Texts []string
	// Whole is set if the one text becomes the whole file.
	Whole bool
}

// Foreign returns before with only those changes on the way to after that the
// dictation does not explain. It goes by words, so a formatter's changes are explained.
func (d Dictation) Foreign(before, after string) string {
	if len(d.Texts) == 0 || d.Whole && after == d.Texts[0] {
		return before
	}
	old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	changes := hunks(old, now)
	var removed, added []string
	for _, h := range changes {
		removed, added = append(removed, old[h.from:h.to]...), append(added, now[h.start:h.end]...)
	}
	removed, added = d.explained(removed, added)
	ownRemoved, ownAdded := isAmong(removed), isAmong(added)
	var kept []string
	done := 0
	for _, h := range changes {
		arrived := now[h.start:h.end]
		first := max(0, slices.IndexFunc(arrived, ownAdded))
		kept = append(append(kept, old[done:h.from]...), arrived[:first]...)
		kept = append(kept, slices.DeleteFunc(slices.Clone(old[h.from:h.to]), func(l string) bool { return !ownRemoved(l) })...)
		kept, done = append(kept, slices.DeleteFunc(slices.Clone(arrived[first:]), ownAdded)...), h.to
	}
	return joinLines(append(kept, old[done:]...))
}

func isAmong(lines []string) func(string) bool {
	at := positions(lines)
	return func(line string) bool {
		_, found := at[line]
		return found
	}
}

// joinLines gives a line feed to a line that is no longer the last.
func joinLines(lines []string) string {
	for i, l := range lines[:max(0, len(lines)-1)] {
		if !strings.HasSuffix(l, "\n") {
			lines[i] += "\n"
		}
	}
	return strings.Join(lines, "")
}

// explained keeps the lines whose every word was dictated, or is in such a line on the other side.
func (d Dictation) explained(removed, added []string) (_, _ []string) {
	dictated, rest := words(d.Texts), d.withoutFragments()
	keep := func(lines, others []string) []string {
		known := words(others)
		for _, l := range others {
			for word := range strings.FieldsFuncSeq(rest.Replace(l), isWordBreak) {
				known[word] = true
			}
		}
		isKnown := func(l string) bool {
			return !slices.ContainsFunc(strings.FieldsFunc(l, isWordBreak), func(word string) bool { return !dictated[word] && !known[word] })
		}
		return slices.DeleteFunc(slices.Clone(lines), func(l string) bool { return !isKnown(l) && !isKnown(rest.Replace(l)) })
	}
	all := removed
	for range 2 { // The second round drops the other half of each edit that the first found foreign.
		removed, added = keep(removed, added), keep(added, removed)
	}
	if d.Whole && substance(added) > 0 { // It has been written, so it took out all that it lacks.
		removed = slices.DeleteFunc(all, isAmong(slices.Collect(strings.Lines(d.Texts[0]))))
	}
	return removed, added
}

// withoutFragments takes the texts' first and last lines out of a line, since those can begin or end within a word.
func (d Dictation) withoutFragments() *strings.Replacer {
	var fragments, pairs []string
	for _, text := range d.Texts {
		lines := strings.Split(text, "\n")
		fragments = append(fragments, strings.TrimSpace(lines[0]), strings.TrimSpace(lines[len(lines)-1]))
	}
	slices.SortFunc(fragments, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, fragment := range fragments {
		if fragment != "" && !d.Whole {
			pairs = append(pairs, fragment, "")
		}
	}
	return strings.NewReplacer(pairs...)
}
