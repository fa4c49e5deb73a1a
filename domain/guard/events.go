// Package guard is the record of each command that the guard had a reason to look
// at, and what the person is told about it. Package policy decides.
package guard

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/argv"
	"docket/domain/command/classify"
	"docket/domain/command/shell"
	"docket/domain/lineage"
	"docket/domain/policy"
)

// Subject is a command that the guard had a reason to look at.
type Subject struct {
	// Via is the tool that was called, or one of the constants below.
	Via     string       `json:"via" log:"name"`
	Command string       `json:"command" log:"command"`
	Dir     string       `json:"dir" log:"name"`
	Acts    []policy.Act `json:"acts"`
}

// The ways in which a command arrives, other than as a call of a tool.
const (
	ViaScript = "script"
	// ViaHook is for a git that passed the shims by.
	ViaHook   = "git-hook"
	ViaFlow   = "pr-flow"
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
	// Rules are those that made it ask although it might have been allowed.
	Rules []policy.Rule `json:"rules,omitempty"`
}

// Answer is how a question ended. Its values are a stored format.
type Answer string

// The answers. Only Allowed lets the command run.
const (
	Allowed Answer = "allowed"
	Refused Answer = "blocked"
	// Unanswered means that nobody was there, which is no refusal.
	Unanswered Answer = "unanswered"
	// Withdrawn means that the command was stopped while the question was open.
	Withdrawn Answer = "withdrawn"
	// Broken means that the dialog could not be shown.
	Broken Answer = "broken"
)

// Answered records the end of a question.
type Answered struct {
	Answer Answer `json:"answer"`
	// By says who judged the answer, which for the guard is always "dialog".
	By string `json:"by" log:"name"`
	// ForSession says that the same kind of act may now run unasked.
	ForSession bool `json:"forSession,omitempty"`
	// Reason holds the person's words for a block, or why the dialog was broken.
	Reason string `json:"reason,omitempty" log:"text"`
}

// Passed records a command that was let through without a question.
type Passed struct {
	Subject
	Ground policy.Ground `json:"ground"`
	Rules  []policy.Rule `json:"rules,omitempty"`
}

// Blocked records a command that was stopped without a question.
type Blocked struct {
	Subject
	Ground policy.Ground `json:"ground"`
	Rules  []policy.Rule `json:"rules,omitempty"`
	Reason string        `json:"reason" log:"text"`
}

// Saved records a snapshot taken before the command ran. Only logs from before the journal have it.
type Saved struct {
	Snapshot string `json:"snapshot" log:"name"`
	Repo     string `json:"repo" log:"name"`
}

// Finished records the outcome of a command that was let through.
type Finished struct {
	// Error says why it failed or never ran, and is empty if it succeeded.
	Error string `json:"error,omitempty" log:"text"`
	// Commits are those that it made.
	Commits []string        `json:"commits,omitempty" log:"name"`
	Prints  []lineage.Print `json:"prints,omitempty"`
	Pushed  []Pushed        `json:"pushed,omitempty"`
	Merged  []Merged        `json:"merged,omitempty"`
	// Unseen says that Docket could not see whether it succeeded.
	Unseen bool `json:"unseen,omitempty"`
}

// Restored records a use of docket undo. Only logs from before the journal have it.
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
	switch {
	case e.Answer == Allowed && e.ForSession:
		return "the user allowed it for this session"
	case e.Answer == Allowed:
		return "the user allowed it once"
	case e.Answer == Refused && e.Reason != "":
		return "the user blocked it, saying " + domain.Quote(e.Reason)
	case e.Answer == Refused:
		return "the user blocked it"
	case e.Answer == Withdrawn:
		return "the command was stopped before an answer came"
	case e.Answer == Broken:
		return "the dialog failed, so it did not run: " + e.Reason
	}
	return "nobody answered, so it did not run"
}

func (e Passed) String() string {
	return fmt.Sprintf("let %s through (%s)", e.Brief(), why(e.Ground, e.Rules))
}

func (e Blocked) String() string {
	return fmt.Sprintf("blocked %s (%s)", e.Brief(), why(e.Ground, e.Rules))
}

func why(ground policy.Ground, rules []policy.Rule) string {
	if len(rules) == 0 {
		return string(ground)
	}
	return string(ground) + ": " + domain.Some(rules, 3)
}

func (e Saved) String() string { return "saved snapshot " + e.Snapshot }

func (e Finished) String() string {
	switch effects := e.Effects(); {
	case e.Error != "":
		return strings.TrimSuffix("the command did not succeed: "+e.Error+"; "+effects, "; ")
	case effects != "":
		return "the command " + effects
	case e.Unseen:
		return "the command ended"
	}
	return "the command succeeded"
}

func (e Restored) String() string {
	return "restored snapshot " + e.Snapshot + ", after saving snapshot " + e.Saved
}

// Bounded cuts the subject down to a size that is worth recording.
func (s Subject) Bounded() Subject {
	const mostActs = 100
	s.Command, s.Acts = argv.Shorten(s.Command, shell.MaxSize), slices.Clone(s.Acts[:min(len(s.Acts), mostActs)])
	for i := range s.Acts {
		act := &s.Acts[i]
		act.Operands, act.Flagged = classify.Operands{}, act.Flagged[:min(len(act.Flagged), mostActs)]
	}
	return s
}
