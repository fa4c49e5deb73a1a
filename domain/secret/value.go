package secret

import (
	"slices"
	"strings"
	"unicode/utf8"

	"docket/domain/command/argv"
)

// shortest is the length of the shortest token, and of any text that can hold a secret.
const shortest = 8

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
	reference = lazy(`\$[{(]|\{\{|^(?:\$(?:[A-Z_][A-Z0-9_]*\b|[a-z_][A-Za-z_]*$|\d$|env:)|<.*>$|<[A-Za-z_-]+$|<%|%\w+%$|%\(?\w*\)?[sqv]$|#?\{[\w.]*\}$|\[redacted|[*.…•]+$)`)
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
	case filler().MatchString(value), len(value) < 6:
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
	all := words(text)
	return !isChoppy(text, all) && !slices.ContainsFunc(all, func(word string) bool { return !isWord(word) })
}

// isChoppy tells random letters, whose case changes every two or three, from camel case.
func isChoppy(text string, all []string) bool {
	scraps := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return len(word) > 2 })
	return len(all) > 2 && !strings.ContainsAny(text, " /") && (len(text) < 4*len(all) || len(scraps) > 1 && !strings.ContainsAny(text, "-_."))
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
