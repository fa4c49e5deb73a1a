package secret

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"docket/domain/command/argv"
)

// shortest is the length of the shortest token, and of any text that can hold a secret.
const shortest = 8

const alphabet = "abcdefghijklmnopqrstuvwxyz"

// grade says how much a value looks like a secret.
type grade int

const (
	// blank is no value of its own: $TOKEN, <password>, null.
	blank grade = iota
	// plain is words: postgres, your-key-here.
	plain
	// sample is made up for a manual or a test: test-key-123, ghp_xxxxxxxx.
	sample
	genuine
)

var (
	// reference also matches a small constant and the address of a coin, which its makers call a token.
	reference = lazy(`\$[{(]|\{\{|^(?:\$(?:[A-Z_][A-Z0-9_]*\b|[a-z_][A-Za-z_]*$|\d$|env:)|<.*>$|<[A-Za-z_-]+(?:>|$)|<%|%\w+%$|%\(?\w*\)?[sqv]$|#?\{[\w.]*\}$|\[(?i:redacted)|[*.…•]+$|0x[0-9a-fA-F]{40}$|0x[0-9a-fA-F]{1,4}$)`)
	filler    = lazy(`(?i:x{5})|0{8}|\*{3}|\.{3}|…|EXAMPLE`)
	tokenLike = lazy(`^(?:[\w+/=.~:|-]{8,}|\S{32,})$`)
)

const sampleWords = "test testing example sample dummy fake mock demo placeholder changeme changeit your my foo bar abc " +
	"password passwd pass secret token key admin root user default wrong invalid new old"

// gradeOf judges a value that stands where a credential of that kind would.
func gradeOf(value string, k kind) grade {
	switch readable := isReadable(value); {
	case value == "" || argv.In(strings.ToLower(value), "true false null none nil undefined yes no on off") || reference().MatchString(value):
		return blank
	case readable && strings.Contains(value, "/") && strings.ContainsAny(value[:1], "/.~"):
		return blank
	case readable && !hasDigit(value), readable && strings.Contains(value, " "):
		return plain
	case filler().MatchString(value), len(value) < 6, k == token && len(value) < 16 && !hasDigit(value):
		return sample
	case k == token && (readable || !tokenLike().MatchString(value)), k == password && readable && onlySampleWords(value):
		return sample
	}
	return genuine
}

// gradeKnown judges the value of a secret variable, which may be a default
// that the repository holds as well.
func gradeKnown(value string) grade {
	if strings.Contains(value, "://") {
		return sample
	}
	return max(plain, gradeOf(value, password))
}

// isReadable reports whether text is words and numbers as people write them.
func isReadable(text string) bool {
	if len(text) > 500 || strings.ContainsAny(text, "@#$%^&*+=|\\{}[]<>") && !strings.Contains(strings.TrimSpace(text), " ") {
		return false
	}
	return !isScrambled(text) && !slices.ContainsFunc(words(text), func(word string) bool { return !isWord(word) })
}

// isScrambled tells random letters of both cases from camel case, which has few
// capitals, many vowels and hardly a q, x, z or j.
func isScrambled(text string) bool {
	var mixed strings.Builder
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > unicode.MaxASCII || !isAlphanumeric(byte(r)) }) {
		if piece != strings.ToUpper(piece) && piece[1:] != strings.ToLower(piece[1:]) {
			mixed.WriteString(piece)
		}
	}
	lower := strings.ToLower(mixed.String())
	letters, capitals := count(lower, alphabet), count(mixed.String(), strings.ToUpper(alphabet))
	vowels, rare := count(lower, "aeiouy"), count(lower, "qxzj")
	return letters >= 8 && (3*capitals > letters || 4*vowels < letters || rare >= 2 && 12*rare > letters)
}

// isWord accepts letters that can be spoken, and a short number after them.
func isWord(word string) bool {
	letters := strings.TrimRight(word, "0123456789")
	if utf8.RuneCountInString(letters) < len(letters) {
		return true // No token has letters outside ASCII.
	}
	consonants := strings.FieldsFunc(letters, func(r rune) bool { return strings.ContainsRune("aeiouy", r) })
	spoken := !slices.ContainsFunc(consonants, func(run string) bool { return len(run) > 5 })
	return spoken && len(letters) <= 18 && len(word)-len(letters) <= 8 && (!hasDigit(letters) || argv.In(word, "k8s i18n e2e s3a"))
}

func onlySampleWords(value string) bool {
	return !slices.ContainsFunc(words(value), func(word string) bool {
		letters := strings.TrimRight(word, "0123456789")
		return letters != "" && !argv.In(letters, sampleWords) && !strings.HasSuffix(letters, "password") && !strings.HasSuffix(letters, "pass")
	})
}
