package journal

import (
	"encoding/json"

	"docket/domain/journal/authorship"
)

// replacement is one of an editing tool's, as Pi or Claude Code spells it.
type replacement struct {
	OldText   string `json:"oldText"`
	NewText   string `json:"newText"`
	OldString string `json:"old_string"`
	NewString string `json:"new_string"`
}

// dictationOf returns what a file tool was given to write, or nothing if its input has another shape.
func dictationOf(input json.RawMessage) (d authorship.Dictation) {
	var given struct {
		replacement
		Content *string       `json:"content"`
		Edits   []replacement `json:"edits"`
	}
	if json.Unmarshal(input, &given) != nil {
		return d
	} else if given.Content != nil {
		return authorship.Dictation{Texts: []string{*given.Content}, Whole: true}
	}
	for _, r := range append(given.Edits, given.replacement) {
		if r.OldText+r.OldString != "" {
			d.Texts = append(d.Texts, r.OldText+r.OldString, r.NewText+r.NewString)
		}
	}
	return d
}
