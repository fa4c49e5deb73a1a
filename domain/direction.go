package domain

import (
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/bidi"
)

// Isolate keeps right-to-left text from changing places with what stands around it.
// It is the last thing done to Visible text, which would escape what it adds.
func Isolate(text string) string {
	var b strings.Builder
	for piece, isolated := range Passages(text) {
		if isolated {
			piece = "\u2067" + piece + "\u2069"
		}
		b.WriteString(piece)
	}
	return b.String()
}

// Passages cuts text into pieces, and says of each whether it reads from right to left.
func Passages(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for start := strings.IndexFunc(text, rightToLeft); start >= 0; start = strings.IndexFunc(text, rightToLeft) {
			end := start + passageLength(text[:start], text[start:])
			if !yield(text[:start], false) || !yield(text[start:end], true) {
				return
			}
			text = text[end:]
		}
		yield(text, false)
	}
}

func rightToLeft(r rune) bool {
	if r < 0x590 {
		return false
	}
	properties, _ := bidi.LookupRune(r)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}

// longestPassage bounds the look ahead, so that time grows with the text and no faster.
const longestPassage = 2000

// layout holds the ways in which Docket's own text sets somebody's words apart.
var layout = sync.OnceValue(func() (l struct{ quoted, opening, closing *regexp.Regexp }) {
	l.quoted = regexp.MustCompile("([\"`“│])[^\\pL\"`]*$")
	l.opening = regexp.MustCompile(`(^|\n|: |  |> )[^\pL]*$`)
	l.closing = regexp.MustCompile(`  |\t| (?:[·→|<>]|&&)|[,;] [a-z]+[: ]|\*\*|'(?: |$)`)
	return l
})

// passageLength says how far the passage goes that rest begins with. A sentence may hold
// Latin words and must stay whole, or its clauses swap. Two names must stay apart.
func passageLength(before, rest string) int {
	before = before[max(0, len(before)-reach):]
	rest, _, _ = strings.Cut(head(rest, longestPassage), "\n")
	if quote := layout().quoted.FindStringSubmatch(before); quote != nil {
		if end := strings.IndexAny(rest, map[string]string{`"`: `"`, "`": "`", "“": "”"}[quote[1]]); end > 0 {
			return end
		} else if quote[1] == "│" {
			return len(rest)
		}
	}
	if end := layout().closing.FindStringIndex(rest); end != nil {
		rest = rest[:end[0]]
	}
	return clauseLength(strings.Split(strings.TrimRight(rest, " "), " "), layout().opening.MatchString(before))
}

// head returns at most size bytes of text, and cuts no character in two.
func head(text string, size int) string {
	for size < len(text) && !utf8.RuneStart(text[size]) && size > utf8.UTFMax {
		size--
	}
	return text[:min(len(text), size)]
}

// clauseLength takes all the words if they stand apart and many are right-to-left. Otherwise
// it ends with the last such word of a phrase, or with the first run of them.
func clauseLength(words []string, apart bool) int {
	run, last, count, latin, phrase := 0, 0, 0, 0, false
	for i, word := range words {
		if !strings.ContainsFunc(word, rightToLeft) {
			latin += min(1, strings.IndexFunc(word, unicode.IsLetter)+1)
			continue
		} else if run == i {
			run++
		}
		phrase, last, count = phrase || i > 0 && last == i, i+1, count+1
	}
	switch prose := count >= latin && (phrase || count == 1 || latin < 2); {
	case prose && apart:
		return len(strings.Join(words, " "))
	case prose && phrase:
		run = last
	}
	return len(strings.TrimRight(strings.Join(words[:run], " "), ",;:.)]'\"`"))
}
