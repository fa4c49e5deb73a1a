package domain

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	nonJoiner, joiner = '\u200c', '\u200d'
	emojiStyle        = '\ufe0f'
	blackFlag         = "\U0001f3f4"
	// Tags are an invisible copy of ASCII, whose last character ends a flag.
	firstTag, lastTag = '\U000e0000', '\U000e007f'
	// reach is how many bytes before a character can give it a purpose.
	reach = 32
)

// spells reports whether a character that has no glyph of its own, or none that Go
// knows of yet, is part of the word or emoji around it. Anywhere else it could only deceive.
func spells(before string, r rune, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	before = before[max(0, len(before)-reach):]
	switch {
	case r == nonJoiner, r == joiner:
		return joins(last) || joins(next) || r == joiner && (last == emojiStyle || isEmoji(last)) && isEmoji(next)
	case r == '\u200e', r == '\u200f', r == '\u061c': // Unlike overrides, these marks turn no letters round.
		last, _ = utf8.DecodeLastRuneInString(strings.TrimRightFunc(before, isFiller))
		return unicode.IsLetter(last) && rightToLeft(last) || unicode.IsLetter(next) && rightToLeft(next)
	case r >= firstTag && r <= lastTag:
		start := strings.LastIndex(before, blackFlag)
		return start >= 0 && inFlag(before[start+len(blackFlag):]+string(r), after)
	}
	return r >= 0x1f000 && r <= 0x1faff
}

func isFiller(r rune) bool { return unicode.IsGraphic(r) && !unicode.IsLetter(r) }

// joins reports whether r is of a script in which joiners change how letters look.
func joins(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsMark(r)) && unicode.In(r, unicode.Arabic, unicode.Syriac, unicode.Nko, unicode.Mongolian,
		unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Gujarati, unicode.Oriya, unicode.Tamil, unicode.Telugu,
		unicode.Kannada, unicode.Malayalam, unicode.Sinhala, unicode.Myanmar, unicode.Khmer)
}

func isEmoji(r rune) bool {
	return r >= 0x2190 && r <= 0x2bff || r >= 0x1f000 && r <= 0x1faff
}

// inFlag knows the three flags that are written with tags, so that tags can hide no other text.
func inFlag(tags, after string) bool {
	for _, region := range []string{"gbeng", "gbsct", "gbwls"} {
		flag := strings.Map(func(r rune) rune { return firstTag + r }, region) + string(lastTag)
		if rest, ok := strings.CutPrefix(flag, tags); ok && strings.HasPrefix(after, rest) {
			return true
		}
	}
	return false
}
