package query

import (
	"slices"
	"strings"

	"docket/projections/table"
)

// wordGroups returns a group of terms for each word of the text. An id that names a
// session, run or repository is in no event's words, so its label does as well as they.
func wordGroups(text string) (groups [][]string) {
	tokens := strings.Fields(text)
	var whole []string
	if len(tokens) > 1 {
		whole = namedBy(strings.TrimPrefix(strings.TrimSpace(text), "session "))
	}
	for _, token := range tokens {
		named := namedBy(strings.Trim(token, `()"',`))
		table.EachWord(token, func(word string) {
			if IsCommitID(word) && len(word) < 40 {
				word += "*"
			}
			groups = append(groups, slices.Concat([]string{word}, named, whole))
		})
	}
	return groups
}

func namedBy(id string) []string {
	if IsCommitID(id) {
		return nil
	} else if !strings.ContainsAny(id, "-/") {
		return []string{table.SessionLabel(id)}
	}
	lower := strings.ToLower(id)
	return []string{table.SessionLabel(id), table.SessionLabel(lower), table.StreamLabel(lower), table.RepoLabel(strings.TrimSuffix(id, "/")), table.RemoteLabel(lower)}
}
