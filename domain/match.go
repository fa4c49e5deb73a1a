package domain

import "strings"

// MatchPieces reports whether text consists of the pieces, in order, with
// anything at all between one and the next.
func MatchPieces(pieces []string, text string) bool {
	last := len(pieces) - 1
	if last == 0 {
		return text == pieces[0]
	}
	text, found := strings.CutPrefix(text, pieces[0])
	for i := 1; found && i < last; i++ {
		_, text, found = strings.Cut(text, pieces[i])
	}
	return found && strings.HasSuffix(text, pieces[last])
}
