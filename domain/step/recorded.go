package step

import (
	"strings"

	"docket/domain"
)

// Recorded is a commit as git has it.
type Recorded struct {
	ID, Tree string
	Parents  []string
	// Name, Email and Date are its author's.
	Name, Email, Date string
	Message           string
	// Duplicate says that the other side of a comparison has the same change.
	Duplicate bool
}

// Parent returns the first one, or "".
func (c Recorded) Parent() string {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}

// IsMerge reports whether it has several parents.
func (c Recorded) IsMerge() bool { return len(c.Parents) > 1 }

// IsBy reports whether its author has that address.
func (c Recorded) IsBy(email string) bool { return strings.EqualFold(c.Email, email) }

// Original returns it as a proposal lists it to the user with that address.
func (c Recorded) Original(user string) Original {
	o := Original{Summary: Summary{ID: c.ID, Subject: subjectOf(c.Message)}}
	if !c.IsBy(user) {
		o.Author = c.Name
	}
	return o
}

func (c Recorded) String() string {
	return domain.ShortID(c.ID) + " (" + domain.OneLine(subjectOf(c.Message)) + ")"
}

func subjectOf(message string) string {
	subject, _, _ := strings.Cut(strings.TrimLeft(message, "\n"), "\n")
	return strings.TrimSpace(subject)
}
