package guard

import (
	"fmt"
	"strings"

	"docket/domain"
	"docket/domain/command/argv"
	"docket/domain/command/classify"
	"docket/domain/command/shell"
)

// Subject is a command that the guard had a reason to look at.
type Subject struct {
	// Via is the Pi tool that was called, or ViaScript or ViaClaude.
	Via     string         `json:"via" log:"name"`
	Command string         `json:"command" log:"command"`
	Dir     string         `json:"dir" log:"name"`
	Acts    []classify.Act `json:"acts"`
}

// The ways in which a command arrives, other than as a call of a Pi tool.
const (
	ViaScript = "script"
	ViaClaude = "claude-code"
)

// Brief names the subject's acts in a short line.
func (s Subject) Brief() string {
	const longest = 120
	var commands []string
	for _, act := range s.Acts {
		if len(act.Args) > 0 {
			commands = append(commands, act.Command())
		}
	}
	if len(commands) == 0 {
		return "a command that could not be checked"
	}
	return argv.Shorten(strings.Join(commands, "; "), longest)
}

// Asked records a question put to the person.
type Asked struct {
	Subject
	// Question is what they were told about the command.
	Question string `json:"question" log:"text"`
}

// Answer is how a question ended. Its values are a stored format.
type Answer string

// The answers. Only Allowed lets the command run.
const (
	Allowed    Answer = "allowed"
	Refused    Answer = "blocked"
	Unanswered Answer = "unanswered"
)

// Answered records the end of a question.
type Answered struct {
	Answer Answer `json:"answer"`
	// By says who judged the answer, which for the guard is always "dialog".
	By string `json:"by" log:"name"`
}

// Passed records a command that was let through without a question.
type Passed struct {
	Subject
	Ground Ground `json:"ground"`
}

// Blocked records a command that was stopped without a question.
type Blocked struct {
	Subject
	Ground Ground `json:"ground"`
	Reason string `json:"reason" log:"text"`
}

// Saved records a snapshot taken before the command ran.
type Saved struct {
	Snapshot string `json:"snapshot" log:"name"`
	Repo     string `json:"repo" log:"name"`
}

// Finished records the outcome of a command that was let through.
type Finished struct {
	// Error says why it failed or never ran, and is empty if it succeeded.
	Error string `json:"error,omitempty" log:"text"`
	// Commits are those that it made.
	Commits []string `json:"commits,omitempty" log:"name"`
}

// Restored records a use of docket undo.
type Restored struct {
	Snapshot string `json:"snapshot" log:"name"`
	// Saved is the snapshot of what it overwrote.
	Saved string `json:"saved" log:"name"`
}

// Type implements domain.Event.
func (Asked) Type() string { return "guard.asked" }

// Type implements domain.Event.
func (Answered) Type() string { return "guard.answered" }

// Type implements domain.Event.
func (Passed) Type() string { return "guard.passed" }

// Type implements domain.Event.
func (Blocked) Type() string { return "guard.blocked" }

// Type implements domain.Event.
func (Saved) Type() string { return "guard.saved" }

// Type implements domain.Event.
func (Finished) Type() string { return "guard.finished" }

// Type implements domain.Event.
func (Restored) Type() string { return "guard.restored" }

func (e Asked) String() string { return "asked about " + e.Brief() }

func (e Answered) String() string {
	switch e.Answer {
	case Allowed:
		return "the user allowed it once"
	case Refused:
		return "the user blocked it"
	}
	return "no answer came, so it was blocked"
}

func (e Passed) String() string { return fmt.Sprintf("let %s through (%s)", e.Brief(), e.Ground) }

func (e Blocked) String() string { return fmt.Sprintf("blocked %s (%s)", e.Brief(), e.Ground) }

func (e Saved) String() string { return "saved snapshot " + e.Snapshot }

func (e Finished) String() string {
	switch {
	case e.Error != "":
		return "the command did not succeed: " + e.Error
	case len(e.Commits) > 0:
		return "the command made " + domain.Count(len(e.Commits), "commit")
	}
	return "the command succeeded"
}

func (e Restored) String() string {
	return "restored snapshot " + e.Snapshot + ", after saving snapshot " + e.Saved
}

// Bounded cuts the subject down to a size that is worth recording.
func (s Subject) Bounded() Subject {
	const mostActs = 100
	s.Command, s.Acts = argv.Shorten(s.Command, shell.MaxSize), s.Acts[:min(len(s.Acts), mostActs)]
	return s
}
