package domain

import (
	"strconv"
	"strings"
	"unicode"
)

// Path is a file's name relative to the top of its repository, as git's own
// bytes, which need not be UTF-8.
type Path string

// String returns the name as it is if that is unambiguous, and otherwise
// quoted with backslash escapes. ParsePath reverses it.
func (p Path) String() string {
	key := p.Key()
	// A mark of direction would make two names look alike.
	if key == string(p) || strings.ContainsFunc(string(p), func(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) }) {
		return key
	}
	return p.bareOr(Quote(string(p)))
}

// Key is the name as it is stored. It is String with the joiners escaped too.
func (p Path) Key() string { return p.bareOr(strconv.Quote(string(p))) }

func (p Path) bareOr(quoted string) string {
	if name := string(p); quoted[1:len(quoted)-1] == name && strings.TrimSpace(name) == name {
		return name
	}
	return quoted
}

// ParsePath reads a name in the form that String gives.
func ParsePath(text string) Path {
	if name, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return Path(name)
	}
	return Path(text)
}

// MarshalText keeps bytes that JSON would replace.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.Key()), nil }

// UnmarshalText reverses MarshalText.
func (p *Path) UnmarshalText(text []byte) error {
	*p = ParsePath(string(text))
	return nil
}
