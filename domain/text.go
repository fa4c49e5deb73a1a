package domain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Visible escapes every character that a terminal would obey or hide, such as
// escape sequences, carriage returns and bidirectional marks. Line feeds and
// tabs stay.
func Visible(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		text = text[size:]
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) && utf8.ValidString(char) {
			b.WriteString(char)
			continue
		}
		b.WriteString(strings.Trim(strconv.Quote(char), `"`))
	}
	return b.String()
}

// OneLine is Visible with line feeds and tabs escaped too.
func OneLine(text string) string {
	return lineEscaper.Replace(Visible(text))
}

var lineEscaper = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// Fence makes text Visible and wraps it in a Markdown code fence that nothing
// inside it can close.
func Fence(text string) string {
	fence := strings.Repeat("`", max(3, longestTicks(text)+1))
	return fence + "\n" + Visible(strings.TrimRight(text, "\n")) + "\n" + fence
}

// Count returns "1 file" or "3 files" for the noun "file".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// ShortID abbreviates a git object id for display.
func ShortID(id string) string {
	return id[:min(len(id), 10)]
}

// Code makes text OneLine and marks it as a Markdown code span.
func Code(text string) string {
	text = OneLine(text)
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	ticks := strings.Repeat("`", longestTicks(text)+1)
	return ticks + " " + text + " " + ticks
}

func longestTicks(text string) (longest int) {
	run := 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
