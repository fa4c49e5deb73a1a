package forget

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"docket/domain"
)

// Marker stands where a text was erased.
const Marker = "[erased]"

// shortest keeps a slip of a key from shredding the log.
const shortest = 4

// Text is what is to be erased, in each spelling that Docket may have stored.
type Text struct {
	// spellings has the longest first, since one may hold another.
	spellings []string
}

// NewText takes the text as it was typed or saved, without the space around it.
func NewText(given string) (Text, error) {
	text := strings.TrimSpace(strings.TrimPrefix(given, "\ufeff"))
	switch {
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return Text{}, domain.Refuse("bad-text", "The text to erase is not UTF-8. Save it as UTF-8 and try again.")
	case utf8.RuneCountInString(text) < shortest:
		return Text{}, domain.Refuse("bad-text", "The text to erase comes on standard input, and needs at least %d characters.", shortest)
	case strings.Contains(Marker, text):
		return Text{}, domain.Refuse("bad-text", "%s marks what has been erased, and cannot be erased itself.", Marker)
	}
	unix := strings.ReplaceAll(text, "\r\n", "\n")
	var all []string
	for _, text := range []string{text, unix, strings.ReplaceAll(unix, "\n", "\r\n")} {
		inJSON, _ := json.Marshal(text) // a string always encodes
		all = append(all, text, domain.OneLine(text), unquoted(strconv.Quote(text)), unquoted(string(inJSON)), strings.ReplaceAll(text, "'", `'\''`))
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return Text{slices.Compact(all)}, nil
}

func unquoted(text string) string { return text[1 : len(text)-1] }

// Spellings returns the text as it is, with either kind of line end, and as it looks when quoted.
func (t Text) Spellings() []string { return t.spellings }

// In reports whether the text occurs in content.
func (t Text) In(content string) bool {
	return slices.ContainsFunc(t.spellings, func(spelling string) bool { return strings.Contains(content, spelling) })
}

// From returns content with Marker in place of the text.
func (t Text) From(content string) string {
	for _, spelling := range t.spellings {
		content = strings.ReplaceAll(content, spelling, Marker)
	}
	return content
}

// Clue returns a part of the text that no quoting changes, so that content
// without it needs no closer look. It may be empty.
func (t Text) Clue() string {
	plain := func(r rune) bool {
		return r < utf8.RuneSelf && (r == '-' || r == '_' || r >= '0' && r <= '9' || r|' ' >= 'a' && r|' ' <= 'z')
	}
	clue := ""
	for part := range strings.FieldsFuncSeq(t.spellings[len(t.spellings)-1], func(r rune) bool { return !plain(r) }) {
		inAll := !slices.ContainsFunc(t.spellings, func(spelling string) bool { return !strings.Contains(spelling, part) })
		if inAll && len(part) > len(clue) {
			clue = part
		}
	}
	return clue
}
