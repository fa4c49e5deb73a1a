// Package lineage tells which commits are copies of which. A print is what remains of a
// commit that is gone, or that only another machine ever had.
package lineage

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
)

// Commit is what git says of one, but for its change.
type Commit struct {
	ID      string
	Parents []string
	// Author is "Name <email>".
	Author              string
	Authored, Committed time.Time
	Subject, Body       string
}

// Print identifies a commit's change, and holds none of its text. How each part
// is worked out is a stored format.
type Print struct {
	Commit string `json:"commit" log:"name"`
	Parent string `json:"parent,omitempty" log:"name"`
	// Patch is a digest of its changed lines, in order, each with its file and its
	// neighbours. A merge and an empty commit have none.
	Patch string `json:"patch,omitempty" log:"name"`
	// Sum weighs the same lines so that the sum of a squash is that of its parts.
	Sum uint64 `json:"sum,omitempty,string"`
	// Birth is a digest of its author and their date, and Heading one of its subject.
	Birth   string `json:"birth" log:"name"`
	Heading string `json:"heading" log:"name"`
	// Date is its committer's, in seconds.
	Date int64 `json:"date"`
	// Replaces lists the commits that it was seen to take the place of.
	Replaces []string `json:"replaces,omitempty" log:"name"`
	// Replayed says that git made it from other commits, with no change of its own.
	Replayed bool `json:"replayed,omitempty"`
}

// Print returns the commit's print, as yet without its change.
func (c Commit) Print() Print {
	p := Print{Commit: c.ID, Birth: digest(fmt.Sprint(c.Author, c.Authored.Unix())), Heading: digest(c.Subject), Date: c.Committed.Unix()}
	if len(c.Parents) > 0 {
		p.Parent = c.Parents[0]
	}
	return p
}

// Headings returns the Heading of each commit that its message may list, as that of a squash does.
func (c Commit) Headings() (headings []string) {
	for line := range strings.Lines(c.Body) {
		if subject := strings.TrimPrefix(strings.TrimSpace(line), "* "); subject != "" {
			headings = append(headings, digest(subject))
		}
	}
	return headings
}

func digest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

// Resembles reports whether p has what an amend or a rebase keeps of old. That
// says nothing of its content.
func (p Print) Resembles(old Print) bool {
	return p.Birth == old.Birth && (p.Heading == old.Heading || p.Parent == old.Parent)
}

// Precedes reports whether p is too old to have been made from the other, whatever its content.
func (p Print) Precedes(other Print) bool {
	const skew = 60
	return p.Date+skew < other.Date && p.Birth != other.Birth
}

// Equals reports whether p makes just the changes that the parts make together.
func (p Print) Equals(parts ...Print) bool {
	if len(parts) == 1 {
		return p.Patch == parts[0].Patch
	}
	var sum uint64
	for _, part := range parts {
		sum += part.Sum
	}
	return sum != 0 && p.Sum == sum
}
