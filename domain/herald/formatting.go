package herald

import (
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// HookText is what a repository's pre-commit hook says, as tokens between spaces.
type HookText string

// ReadHookText returns that of the hook's scripts.
func ReadHookText(scripts ...string) HookText {
	return HookText(" " + strings.Join(tokens(strings.Join(scripts, "\n")), " ") + " ")
}

// Explains reports whether an edit that was made while hooks ran can be put down to
// them. No system tells who wrote a file, and a hook stages the user's save as readily
// as its own work. So it goes by content: the edit changes nothing but the layout,
// and words that the hook itself spells out.
func (h HookText) Explains(before, after string) bool {
	if after == strings.ToUpper(after) || after == strings.ToLower(after) {
		before, after, h = strings.ToLower(before), strings.ToLower(after), HookText(strings.ToLower(string(h)))
	}
	old, now := tokens(before), tokens(after)
	return !slices.ContainsFunc(lcs.DiffLines(old, now), func(d lcs.Diff) bool {
		return !h.spells(old[d.Start:d.End]) || !h.spells(now[d.ReplStart:d.ReplEnd])
	})
}

// spells takes no sign, number or short word for evidence, since any script has those.
func (h HookText) spells(run []string) bool {
	telling := func(token string) bool { return len(token) > 2 && strings.ContainsFunc(token, unicode.IsLetter) }
	return len(run) == 0 || slices.ContainsFunc(run, telling) && strings.Contains(string(h), " "+strings.Join(run, " ")+" ")
}

// layout is what formatters add and remove, besides spacing.
const layout = "\"'`,;()\ufeff"

// tokens returns a text's words and signs, without its layout.
func tokens(text string) (found []string) {
	isSign := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(layout, r) }) {
		for field != "" {
			end := strings.IndexFunc(field, isSign)
			if end < 0 {
				end = len(field)
			}
			end = max(end, 1)
			found, field = append(found, field[:end]), field[end:]
		}
	}
	return found
}
