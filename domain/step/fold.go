package step

import (
	"slices"
	"strings"
)

// fixup begins the message of changes that leave their commit's message as it is.
const fixup = "fixup! "

// FoldMessage returns the message of changes that go into a commit. One that is
// empty, or only repeats the commit's subject, must not cost it its body.
func FoldMessage(given string, into Recorded) string {
	subject := subjectOf(into.Message)
	if given == "" || given == subject || given == CleanMessage(into.Message) || strings.HasPrefix(given, fixup) {
		return fixup + subject
	}
	return given
}

// KeepsMessage reports whether it is folded into a commit whose message stays.
func (c Commit) KeepsMessage() bool { return c.Into != "" && strings.HasPrefix(c.Message, fixup) }

// MayBeEmpty reports whether it has a purpose even if it changes no file.
func (c Commit) MayBeEmpty() bool { return len(c.Merges) > 0 || c.Into != "" && !c.KeepsMessage() }

// CommitsOf returns the uncommitted changes that the steps take, folded or not.
func CommitsOf(steps []Step) (commits []Commit) {
	for _, s := range steps {
		if s.Commit != nil {
			commits = append(commits, *s.Commit)
		} else if s.Rewrite != nil {
			commits = append(commits, s.Rewrite.Changes...)
		}
	}
	return commits
}

// NewMessages returns the commits whose messages the steps write. Those of a
// rewrite that takes no changes are numbered by their place in After.
func NewMessages(steps []Step) []Commit {
	commits := CommitsOf(steps)
	if len(steps) > 0 && steps[0].Rewrite != nil && len(commits) == 0 {
		for i := range steps[0].Rewrite.After {
			commits = append(commits, steps[0].Rewrite.AsCommit(i))
		}
	}
	return slices.DeleteFunc(commits, func(c Commit) bool { return c.Message == "" || c.KeepsMessage() })
}

// ChangesHistory reports whether it is a rewrite or concludes a merge, which is
// more than git reset takes back.
func (s Step) ChangesHistory() bool {
	return s.Rewrite != nil || s.Commit != nil && len(s.Commit.Merges) > 0
}
