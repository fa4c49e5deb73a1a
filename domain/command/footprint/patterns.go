package footprint

import (
	"path"
	"slices"
	"strings"
)

// Patterns are absolute paths, whose names may hold the shell's wildcards.
type Patterns []string

// Match reports whether one of them names exactly that path.
func (all Patterns) Match(file string) bool {
	return slices.ContainsFunc(all, func(pattern string) bool {
		rest, ok := below(pattern, file)
		return ok && rest == ""
	})
}

// Cover reports whether one of them names that path or a folder above it.
func (all Patterns) Cover(file string) bool {
	return slices.ContainsFunc(all, func(pattern string) bool {
		_, ok := below(pattern, file)
		return ok
	})
}

// Enter reports whether one of them names something inside the folder.
func (all Patterns) Enter(folder string) bool {
	depth := strings.Count(folder, "/") + 1
	return slices.ContainsFunc(all, func(pattern string) bool {
		names := strings.Split(pattern, "/")
		return len(names) > depth && Patterns{strings.Join(names[:depth], "/")}.Match(folder)
	})
}

// below returns what is left of the file's path after the pattern has matched its start.
func below(pattern, file string) (rest string, ok bool) {
	for pattern = strings.TrimSuffix(pattern, "/") + "/"; pattern != ""; {
		var wanted, name string
		wanted, pattern, _ = strings.Cut(pattern, "/")
		name, file, _ = strings.Cut(file, "/")
		if !MatchName(wanted, name) {
			return "", false
		}
	}
	return file, true
}

// MatchName matches one name as the shell does, for which a wildcard stands for no leading dot.
func MatchName(pattern, name string) bool {
	if pattern == name {
		return true
	} else if !IsPattern(pattern) || name == "" || name[0] == '.' && pattern[0] != '.' {
		return false
	}
	matched, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name) // A bad pattern stands only for itself.
	return matched
}

// IsPattern reports whether the text has a wildcard.
func IsPattern(text string) bool { return strings.ContainsAny(text, "*?[") }
