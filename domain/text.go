package domain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Visible escapes every character that a terminal would obey or hide, such as
// escape sequences, carriage returns and direction overrides. Line feeds and
// tabs stay, and so does what spells a word or an emoji.
func Visible(text string) string {
	return escape(text, func(r rune) bool { return r == '\n' || r == '\t' || unicode.IsGraphic(r) })
}

// Quote is %q for people's words: it leaves what spells a word or an emoji.
func Quote(text string) string {
	return `"` + escape(text, func(r rune) bool { return r != '"' && r != '\\' && strconv.IsPrint(r) }) + `"`
}

func escape(text string, shows func(rune) bool) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' && !shows(r) || r == '\\' }) {
		return text
	}
	var b strings.Builder
	for at, size := 0, 0; at < len(text); at += size {
		var r rune
		r, size = utf8.DecodeRuneInString(text[at:])
		if char := text[at : at+size]; shows(r) && utf8.ValidString(char) || spells(text[:at], r, text[at+size:]) {
			b.WriteString(char)
		} else {
			quoted := strconv.Quote(char)
			b.WriteString(quoted[1 : len(quoted)-1])
		}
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
