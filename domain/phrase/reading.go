package phrase

import (
	"slices"
	"strings"
)

// Reading holds what is left of a text, for each way of having read up to here.
// It is empty if the text does not go as expected.
type Reading []string

// Found reports whether there is any way.
func (r Reading) Found() bool { return len(r) > 0 }

// Ended reports whether one of the ways has read the whole text.
func (r Reading) Ended() bool { return slices.Contains(r, "") }

// Then reads one phrase from any of the tables.
func (r Reading) Then(tables ...Table) (next Reading) {
	for _, phrase := range slices.Concat(tables...) {
		for _, text := range r {
			if rest, ok := cutPhrase(text, phrase); ok {
				next = append(next, rest)
			}
		}
	}
	return next
}

// Maybe reads one phrase or none.
func (r Reading) Maybe(table Table) Reading { return slices.Concat(r, r.Then(table)) }

// Past reads any number of phrases, or none.
func (r Reading) Past(tables ...Table) Reading {
	return r.repeat(func(r Reading) Reading { return r.Then(tables...) })
}

// PastWords reads any number of words, but none of those in stops.
func (r Reading) PastWords(stops Table) Reading {
	return r.repeat(func(r Reading) (next Reading) {
		for _, text := range r {
			if word, rest, ok := strings.Cut(text, " "); ok && !slices.Contains(stops, word) {
				next = append(next, rest)
			}
		}
		return next
	})
}

// repeat reads a part any number of times, and each place only once.
func (r Reading) repeat(part func(Reading) Reading) (all Reading) {
	seen := map[int]bool{}
	for r.Found() {
		known := len(all)
		for _, text := range r {
			if !seen[len(text)] {
				all, seen[len(text)] = append(all, text), true
			}
		}
		r = part(all[known:])
	}
	return all
}

// Several reads a part once or more.
func (r Reading) Several(part func(Reading) Reading) Reading { return part(r).repeat(part) }

func cutPhrase(text, phrase string) (rest string, ok bool) {
	for wanted := range strings.SplitSeq(phrase, " ") {
		var word string
		word, text, ok = strings.Cut(text, " ")
		if !ok || !fits(word, wanted) {
			return "", false
		}
	}
	return text, true
}

func fits(word, wanted string) bool {
	ending, wild := strings.CutPrefix(wanted, "_")
	if !wild {
		return word == wanted
	}
	stem, ok := strings.CutSuffix(word, ending)
	return ok && stem != "" && strings.Trim(stem, PlainLetters) == ""
}

// PlainLetters are those of a plain word.
const PlainLetters = "abcdefghijklmnopqrstuvwxyz0123456789_"

// Mentions reports whether text holds one of the phrases, even as the end of a
// longer word, as "undo it" holds "do it".
func Mentions(text string, table Table) bool {
	return slices.ContainsFunc(table, func(phrase string) bool { return strings.Contains(text, phrase+" ") })
}

// Rewrite tries a rule at each word. Where the rule reads something, the
// replacement takes its place.
func Rewrite(text string, rule func(Reading) (replacement string, read Reading)) string {
	var b strings.Builder
	for text != "" {
		replacement, read := rule(Reading{text})
		if !read.Found() {
			word, rest, _ := strings.Cut(text, " ")
			replacement, read = word+" ", Reading{rest}
		}
		b.WriteString(replacement)
		text = read[0]
	}
	return b.String()
}
