package domain

import (
	"strconv"
	"strings"
)

// Path is a file's name relative to the top of its repository, as git's own
// bytes, which need not be UTF-8.
type Path string

// String returns the name as it is if that is unambiguous, and otherwise
// quoted with backslash escapes. ParsePath reverses it.
func (p Path) String() string {
	name := string(p)
	quoted := strconv.Quote(name)
	if quoted[1:len(quoted)-1] == name && strings.TrimSpace(name) == name {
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
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reverses MarshalText.
func (p *Path) UnmarshalText(text []byte) error {
	*p = ParsePath(string(text))
	return nil
}
