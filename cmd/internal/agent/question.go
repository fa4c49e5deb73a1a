package agent

import (
	"context"
	"time"
)

// Asker puts questions to the user.
type Asker interface {
	// Ask shows a dialog and waits for its end. Dialogs that overlap take turns,
	// and the countdown can stop, so only end ctx to withdraw the question.
	Ask(ctx context.Context, question Question) (Reply, error)
}

// Question is a dialog. Without options it asks for a line of text, and if no
// option approves it is an ordinary picker. All of its text is shown as text.
type Question struct {
	// Title says what will happen, in a line or two. It is always visible.
	Title string `json:"title"`
	// Warnings are always visible, as far as they fit.
	Warnings []string `json:"warnings,omitempty"`
	// Detail is the command, the files or the commits. It scrolls.
	Detail       string   `json:"detail,omitempty"`
	Irreversible bool     `json:"irreversible,omitempty"`
	Options      []Option `json:"options,omitempty"`
	// Draft, in a question without options, is text of any length to be edited.
	Draft string `json:"draft,omitempty"`
	// Call is the id of the tool call that an approval lets run, if it is about one.
	Call string `json:"-"`
	// Timeout is endless if zero.
	Timeout time.Duration `json:"timeoutNanos,omitempty"`
}

// Option is one answer to a question.
type Option struct {
	Label    string `json:"label"`
	Approves bool   `json:"approves,omitempty"`
	// Asks is the prompt for a line of text that goes with this option, if any does.
	Asks string `json:"asks,omitempty"`
}

// Reply is how a dialog ended. It is zero if nobody answered.
type Reply struct {
	// Choice is the label of one of the options, or empty.
	Choice string `json:"choice,omitempty"`
	Text   string `json:"text,omitempty"`
	// Dismissed says that it was closed with Esc: a refusal, unlike a timeout.
	Dismissed bool `json:"dismissed,omitempty"`
}

// Choices returns the options of an ordinary picker.
func Choices(labels ...string) []Option {
	var options []Option
	for _, label := range labels {
		options = append(options, Option{Label: label})
	}
	return options
}
