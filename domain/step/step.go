// Package step describes the acts that Docket performs on a repository or a
// forge, each bound to its content, and the events that record an attempt.
// Herald and PR flow share them.
package step

import (
	"fmt"

	"docket/domain"
	"docket/domain/change"
)

// Step is one act. Exactly one field is set.
type Step struct {
	Commit  *Commit  `json:"commit,omitempty"`
	Push    *Push    `json:"push,omitempty"`
	Request *Request `json:"request,omitempty"`
}

// Request binds a pull or merge request, with its text as the forge will get it.
type Request struct {
	Repo change.Repo `json:"repo"`
	change.Proposal
	// Call describes the API call in one line.
	Call string `json:"call" log:"text"`
	// Existing is the open request for these branches, which is then used instead.
	Existing *change.Request `json:"existing,omitempty"`
}

// Commits returns a step for each commit.
func Commits(commits []Commit) []Step {
	steps := make([]Step, len(commits))
	for i := range commits {
		steps[i].Commit = &commits[i]
	}
	return steps
}

// String says in one inert line what the step does.
func (s Step) String() string {
	var text string
	switch {
	case s.Commit != nil:
		text = "commit: " + s.Commit.Subject()
	case s.Push != nil:
		text = fmt.Sprintf("push %s to %s/%s", domain.ShortID(s.Push.Commit), s.Push.Remote, s.Push.Branch)
	case s.Request != nil:
		text = s.Request.Repo.Kind.Noun() + ": " + s.Request.Title
	}
	return domain.OneLine(text)
}
