package guard

import (
	"regexp"
	"slices"
	"strings"

	"docket/domain/policy"
)

// Claims returns a function that takes reflog entries, oldest first, and reports whether the
// command accounts for each. The user may have committed since, so each claim holds once.
func (s Subject) Claims() func(entry string) bool {
	claimed := map[string]bool{}
	return func(entry string) bool {
		how, subject, _ := strings.Cut(entry, ": ")
		operation, _, _ := strings.Cut(how, " ")
		claim, fits := entry, s.names(operation)
		switch how {
		case "commit", "commit (initial)":
			claim, fits = subject, s.dictates(subject)
		case "commit (amend)":
			claim, fits = how, s.names("--amend")
		case "commit (merge)":
			claim = how
		}
		first := !claimed[claim]
		claimed[claim] = true
		return first && fits
	}
}

func (s Subject) names(word string) bool {
	return slices.ContainsFunc(s.Acts, func(act policy.Act) bool { return slices.Contains(act.Args, word) })
}

// dictates reports whether a commit's subject is a whole line of the command or of one of its arguments.
func (s Subject) dictates(subject string) bool {
	text := s.Command
	for _, act := range s.Acts {
		text += "\n" + strings.Join(act.Args, "\n")
	}
	return subject != "" && regexp.MustCompile(`(?m)^(--message=|-[a-z]*m)?\s*`+regexp.QuoteMeta(strings.ToValidUTF8(subject, "?"))+`\s*$`).MatchString(text)
}
