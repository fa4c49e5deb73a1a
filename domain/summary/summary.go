// Package summary holds the rules for condensing a diff, a log or a blame with
// a model: which model, what it reads within a fixed budget, and how each call
// is recorded so that none is paid for twice.
package summary

import (
	"encoding/json"
	"fmt"
	"strings"

	"docket/domain"
)

// Kind is what is summarised.
type Kind string

// The kinds, which are also the names of their settings.
const (
	Diff  Kind = "diff"
	Log   Kind = "log"
	Blame Kind = "blame"
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{Diff, Log, Blame} }

// Machine records the model calls for one input and model. An instance's id is
// Call.Digest.
var Machine = domain.Machine[State, Command]{
	Kind:   "summary",
	Events: domain.NewCatalog(Answered{}, Failed{}, Reused{}),
	Decide: decide,
	Apply:  apply,
}

// State is the first answer that was given, or empty.
type State struct {
	Answer string `json:"answer,omitempty"`
}

// Input identifies what a model was sent, without holding any of it.
type Input struct {
	Kind   Kind   `json:"kind"`
	Model  string `json:"model" log:"name"`
	Digest string `json:"digest" log:"name"`
	Bytes  int    `json:"bytes"`
}

// Answered is a model call that gave a summary.
type Answered struct {
	Input
	Text  string          `json:"text" log:"text"`
	Usage json.RawMessage `json:"usage,omitempty" log:"name"`
}

// Failed is a model call that failed, was stopped or gave no text.
type Failed struct {
	Input
	Reason string          `json:"reason" log:"text"`
	Usage  json.RawMessage `json:"usage,omitempty" log:"name"`
}

// Reused is a call that was spared, because the log had its answer.
type Reused struct {
	Input
}

// Type implements domain.Event.
func (Answered) Type() string { return "summary.answered" }

// Type implements domain.Event.
func (Failed) Type() string { return "summary.failed" }

// Type implements domain.Event.
func (Reused) Type() string { return "summary.reused" }

func (i Input) String() string {
	return fmt.Sprintf("%d bytes of git %s", i.Bytes, i.Kind)
}

func (e Answered) String() string { return e.Model + " summarised " + e.Input.String() }

func (e Failed) String() string {
	return e.Model + " gave no summary of " + e.Input.String() + ": " + e.Reason
}

func (e Reused) String() string {
	return "Reused the summary that " + e.Model + " gave of " + e.Input.String()
}

// Command is Recall or Record.
type Command interface{ events(State) []domain.Event }

// Recall uses the logged answer, if there is one.
type Recall struct{ Call Call }

// Record notes how a call ended. Failure is empty if the model replied.
type Record struct {
	Call          Call
	Text, Failure string
	Usage         json.RawMessage
}

// Bounds in bytes on what a model can put into the caller's context.
const (
	maxAnswer  = 4000
	maxFailure = 500
)

func (c Recall) events(s State) []domain.Event {
	if s.Answer == "" {
		return nil
	}
	return []domain.Event{Reused{c.Call.input()}}
}

func (c Record) events(State) []domain.Event {
	text := strings.TrimSpace(c.Text)
	if c.Failure == "" && text == "" {
		c.Failure = "it gave no text"
	}
	if c.Failure != "" {
		return []domain.Event{Failed{Input: c.Call.input(), Reason: clip(c.Failure, maxFailure), Usage: c.Usage}}
	}
	return []domain.Event{Answered{Input: c.Call.input(), Text: clip(text, maxAnswer), Usage: c.Usage}}
}

func decide(s State, c Command) ([]domain.Event, error) { return c.events(s), nil }

func apply(s State, e domain.Event) State {
	if answered, ok := e.(Answered); ok && s.Answer == "" {
		s.Answer = answered.Text
	}
	return s
}

// clip shortens text to limit bytes, and marks that it did.
func clip(text string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(mark)], "") + mark
}
