package prflow

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"docket/domain/change"
	"docket/domain/step"
)

const editMark = "-edit-"

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// editions gives each edit of a comment an id of its own, which makes it a new
// comment that no earlier answer settles. So is one whose thread is no longer
// resolved. An outsider's edits are passed over.
func (s State) editions(comments []change.Comment) []change.Comment {
	latest, count := map[string]Comment{}, map[string]int{}
	for _, p := range s.Comments {
		id := forgeID(p.ID)
		latest[id], count[id] = p, count[id]+1
	}
	comments = slices.Clone(comments)
	for i, p := range comments {
		if last, known := latest[p.ID]; known {
			reopened := last.By == "resolution" && !p.Resolved
			same := last.Role == Outsider || last.Digest == digest(p.Body) && !reopened
			comments[i].ID = either(same, last.ID, fmt.Sprint(p.ID, editMark, count[p.ID]))
		}
	}
	return comments
}

// forgeID returns the forge's id for a comment, which all its editions share.
func forgeID(comment string) string {
	id, _, _ := strings.Cut(comment, editMark)
	return id
}

// Edited reports whether it is a later edition of a comment, which keeps the time of the first.
func (e Commented) Edited() bool { return e.ID != forgeID(e.ID) }

func (o Observe) answers() map[string]bool {
	markers := map[string]bool{}
	for _, p := range o.Snapshot.Comments {
		markers[step.MarkerIn(p, o.Self)] = true
	}
	return markers
}
