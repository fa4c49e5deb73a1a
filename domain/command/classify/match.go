package classify

import (
	"strings"

	"docket/domain"
)

// Matches reports whether actual, whose arguments are all known, is a run of a
// in its folder.
func (a Act) Matches(actual Act) bool {
	if a.Dir != "" && a.Dir != actual.Dir {
		return false
	}
	// Shells differ on the spacing that echo and here-documents produce.
	squeeze := strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", `\n`, "", `\t`, "").Replace
	pieces := strings.Split(withoutGlobs(squeeze(a.Command())), "…")
	return len(a.Args) > 0 && (a.Kind == actual.Kind || a.Kind == Unknown) && domain.MatchPieces(pieces, squeeze(actual.Command()))
}

// withoutGlobs makes an ellipsis of whatever the shell may match against files.
func withoutGlobs(text string) string {
	parts := strings.Split(strings.NewReplacer("*", "…", "?", "…").Replace(text), "[")
	for i := 1; i < len(parts); i++ {
		_, parts[i], _ = strings.Cut(parts[i], "]")
	}
	return strings.Join(parts, "…")
}
