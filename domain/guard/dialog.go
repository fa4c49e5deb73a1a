package guard

import (
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/command/classify"
)

// The dialog's options, and how long it waits for one.
const (
	AllowOption   = "Allow once"
	BlockOption   = "Block"
	AnswerTimeout = 30 * time.Second
)

// ReadAnswer interprets what came back from the dialog.
func ReadAnswer(choice string) Answered {
	answer := Refused
	switch choice {
	case AllowOption:
		answer = Allowed
	case "":
		answer = Unanswered
	}
	return Answered{Answer: answer, By: "dialog"}
}

// Outlook is what a snapshot could do for a command.
type Outlook struct {
	// Saves is set if a snapshot will be taken.
	Saves bool
	// Unsaved names what it will lack, besides what the acts themselves tell.
	Unsaved []string
}

// Explain says what the acts will do and what could not be brought back.
func Explain(acts []classify.Act, outlook Outlook) string {
	text := classify.Summary(acts)
	if outlook.Saves {
		text += "\nDocket saves a snapshot first, for docket undo."
	}
	if unsaved := slices.Concat(beyondSnapshots(acts), outlook.Unsaved); len(unsaved) > 0 {
		text += "\nCannot be saved or undone: " + domain.OneLine(strings.Join(unsaved, "; ")) + "."
	}
	return text
}

func beyondSnapshots(acts []classify.Act) []string {
	var all classify.Risk
	elsewhere := false
	for _, act := range acts {
		all |= act.Risk
		elsewhere = elsewhere || act.Dir == "" && act.Risk.Has(classify.Saveable)
	}
	var unsaved []string
	for _, limit := range []struct {
		applies bool
		what    string
	}{
		{all.Has(classify.Ignored), "ignored files"},
		{all.Has(classify.Published), "what it overwrites or deletes on the remote"},
		{all.Has(classify.Reflogs), "reflog entries, and the snapshots kept in them"},
		{all.Has(classify.Outside), "what it deletes outside this repository's files and refs"},
		{elsewhere, "its changes to any repository but this one"},
	} {
		if limit.applies {
			unsaved = append(unsaved, limit.what)
		}
	}
	return unsaved
}

// Dialog returns the dialog's text: the explanation above the exact command.
// The last line is its own, because Pi appends a countdown to it.
func (e Asked) Dialog() string {
	text := e.Question
	if e.Via == ViaScript {
		text += "\nA script that the agent started is running it, in " + domain.OneLine(e.Dir) + "."
	}
	return text + "\n\n" + domain.Visible(e.Command) + "\n\nNo answer blocks it."
}
