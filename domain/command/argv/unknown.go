// Package argv reads command lines as programs do, including words whose text
// is only decided when the command runs.
package argv

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Unknown text is spelled with two Unicode noncharacters, so that it can be
// joined to known text, quoted and parsed again like any other letters.
const (
	opening = "\uFDD0"
	closing = "\uFDD1"
)

// Clues that unknown text can carry, besides the name of a guarded program.
const (
	// Option says that the text may well be an option.
	Option = "option"
	// File says that the text may well be a file's name.
	File = "file"
	// Unrelated says that the text names a program of no concern.
	Unrelated = "unrelated"
)

// Guarded lists the programs whose mention is kept as a clue.
var Guarded = []string{"git", "gh", "glab", "tea", "docket"}

// Unknown stands for text that cannot be known, with clues to what it holds.
func Unknown(clues ...string) string {
	return opening + strings.Join(clues, ",") + closing
}

// WithClue adds a clue to text that Unknown returned.
func WithClue(unknown, clue string) string {
	return strings.TrimSuffix(unknown, closing) + "," + clue + closing
}

// Derived stands for unknown text made from the sources. It keeps their clues
// and notes the guarded programs that they mention.
func Derived(sources ...string) string {
	var clues []string
	for _, clue := range append([]string{Option, File}, Guarded...) {
		if slices.ContainsFunc(sources, func(s string) bool { return HasClue(s, clue) || slices.Contains(Guarded, clue) && Mentions(s, clue) }) {
			clues = append(clues, clue)
		}
	}
	return Unknown(clues...)
}

// Variable stands for the value of a variable of which only the name is known.
func Variable(name string) string {
	words := strings.Split(strings.ToLower(name), "_")
	words = slices.DeleteFunc(words, func(w string) bool { return In(w, "bin cmd command exe path real cli") })
	stem := strings.Join(words, "_")
	switch {
	case slices.Contains(Guarded, stem):
		return Unknown(stem)
	case In(At(words, 0), "docker podman compose kubectl helm terraform tf tofu make npm pnpm yarn cargo go python pip editor pager"):
		return Unknown(Unrelated)
	case slices.ContainsFunc(words, func(w string) bool { return In(w, "@ * flag flags opt opts option options args mode force extra") }):
		return Unknown(Option)
	case In(At(words, len(words)-1), "f file files filename paths dir"):
		return Unknown(File)
	}
	return Unknown()
}

// Known reports whether all of the word is known.
func Known(word string) bool { return !strings.Contains(word, opening) }

// Opaque reports whether even the start of the word is unknown.
func Opaque(word string) bool { return strings.HasPrefix(word, opening) }

// FirstUnknown returns the word's first unknown part, or "".
func FirstUnknown(word string) string {
	_, rest, found := strings.Cut(word, opening)
	if clues, _, _ := strings.Cut(rest, closing); found {
		return opening + clues + closing
	}
	return ""
}

// HasClue reports whether an unknown part of the word carries the clue.
func HasClue(word, clue string) bool {
	for {
		_, rest, found := strings.Cut(word, opening)
		if !found {
			return false
		}
		var clues string
		clues, word, _ = strings.Cut(rest, closing)
		if slices.Contains(strings.Split(clues, ","), clue) {
			return true
		}
	}
}

// Show writes each unknown part of the word as an ellipsis.
func Show(word string) string { return Fill(word, "…") }

// Fill puts text in the place of each unknown part of the word.
func Fill(word, text string) string {
	parts := strings.Split(word, opening)
	for i := 1; i < len(parts); i++ {
		_, parts[i], _ = strings.Cut(parts[i], closing)
	}
	return strings.Join(parts, text)
}

// Shorten cuts text that has more than the given bytes, and marks the cut.
func Shorten(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

// Mentions reports whether the text holds the program's name as a word of its
// own, rather than as part of a name such as .git or github.
func Mentions(text, program string) bool {
	if !strings.Contains(strings.ToLower(text), program) {
		return false
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/@", r)
	}) {
		if Program(word) == program {
			return true
		}
	}
	return false
}

// Program returns the name by which a command word is looked up in tables.
// Case is dropped because some file systems ignore it.
func Program(word string) string {
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), ".exe")
}

// Join resolves name against dir. The result is unknown if it depends on
// anything unknown.
func Join(dir, name string) string {
	if !path.IsAbs(name) {
		name = dir + "/" + name
	}
	if !Known(name) || len(name) > 4096 {
		return Unknown()
	}
	return path.Clean(name)
}

// In reports whether word is in the space-separated list.
func In(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return word != ""
		}
	}
	return false
}
