package authorship

import (
	"slices"
	"strings"
	"unicode"
)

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

// isEditOf returns a test for a line that is mostly made of some others, or has half of one of the first few in it.
func isEditOf(others []string) func(text string) bool {
	const few = 20
	known := words(others)
	return func(text string) bool {
		if len(others) == 0 {
			return false
		}
		has := words([]string{text})
		return resembles(text, known) || slices.ContainsFunc(others[:min(len(others), few)], func(other string) bool { return resembles(other, has) })
	}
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
