package step

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"docket/domain/change"
)

const markerStart = "<!-- docket:answer "

// Marker returns the line that ends an answer to the comment with that id.
func Marker(comment string) string {
	return fmt.Sprintf("%s%.8x -->", markerStart, sha256.Sum256([]byte(comment)))
}

// MarkerIn returns the marker of an answer that Docket posted as self, and
// otherwise "". One that is quoted, or posted from another account, is only text.
func MarkerIn(comment change.Comment, self change.User) string {
	body := strings.TrimSpace(comment.Body)
	last := body[strings.LastIndex(body, "\n")+1:]
	if comment.Author == self && strings.HasPrefix(last, markerStart) && strings.HasSuffix(last, "-->") {
		return last
	}
	return ""
}
