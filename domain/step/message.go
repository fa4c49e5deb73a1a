package step

import (
	"slices"
	"strings"
	"unicode"
)

// CleanMessage tidies white space as git stripspace does, and drops a
// byte-order mark and the final line feed. Lines that start with # stay.
func CleanMessage(message string) string {
	var kept []string
	for line := range strings.Lines(strings.TrimPrefix(message, "\ufeff")) {
		line = strings.TrimRight(line, " \t\r\n")
		if line != "" || len(kept) > 0 && kept[len(kept)-1] != "" {
			kept = append(kept, line)
		}
	}
	return strings.TrimSuffix(strings.Join(kept, "\n"), "\n")
}

// AddedTrailers returns the trailers, such as Change-Id, that final has beyond
// approved, and whether they are the only difference. Both are clean messages.
func AddedTrailers(approved, final string) ([]string, bool) {
	cut := strings.LastIndex(final, "\n\n")
	if cut < 0 {
		return nil, approved == final
	}
	known := strings.Split(approved, "\n")
	var added []string
	kept := []string{final[:cut], ""}
	for line := range strings.SplitSeq(final[cut+2:], "\n") {
		if isTrailer(line) && !slices.Contains(known, line) {
			added = append(added, line)
		} else {
			kept = append(kept, line)
		}
	}
	return added, CleanMessage(strings.Join(kept, "\n")) == approved
}

func isTrailer(line string) bool {
	key, _, found := strings.Cut(line, ": ")
	return found && key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}
