package secret

import (
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func occurrences(text, value string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for from := 0; value != ""; {
			i := strings.Index(text[from:], value)
			if i < 0 || !yield(span{from + i, from + i + len(value)}) {
				return
			}
			from += i + len(value)
		}
	}
}

// How much of a very long line is read, before and after a keyword.
const (
	lineBefore = 512
	lineAfter  = 8 << 10
)

// lineAround returns the line that holds the offset, without its line feed.
func lineAround(text string, at int) span {
	from, to := max(0, at-lineBefore), min(len(text), at+lineAfter)
	line := span{from + strings.LastIndexByte(text[from:at], '\n') + 1, to}
	if i := strings.IndexByte(text[at:to], '\n'); i >= 0 {
		line.end = at + i
	}
	return line
}

// wordAround returns the name, such as --db.api-key, that holds the offset.
func wordAround(text string, at int) span {
	const longest = 80
	word := span{at, at}
	for word.start > max(0, at-longest) && inName(byteAt(text, word.start-1)) {
		word.start--
	}
	for word.end < at+longest && inName(byteAt(text, word.end)) {
		word.end++
	}
	return word
}

func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

func inName(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func count(text, characters string) (n int) {
	for _, r := range text {
		if strings.ContainsRune(characters, r) {
			n++
		}
	}
	return n
}

// words splits text at punctuation and at the humps of camel case, and gives
// the pieces in lower case.
func words(text string) (all []string) {
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		start, previous := 0, 'A'
		for i, r := range field {
			if unicode.IsUpper(r) && !unicode.IsUpper(previous) {
				all, start = append(all, strings.ToLower(field[start:i])), i
			}
			previous = r
		}
		all = append(all, strings.ToLower(field[start:]))
	}
	return all
}
