package guard

import (
	"slices"
	"strings"
	"time"

	"docket/domain"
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

// Saveable is what a snapshot protects.
const Saveable = Edits | Untracked | Refs

// The effects that Counted makes exact.
const (
	discardsEdits    = "discards uncommitted edits"
	deletesUntracked = "deletes untracked files"
)

// Counted returns the act with the number of files at stake in its effect.
func (a Act) Counted(edited, untracked int) Act {
	if rest, ok := strings.CutPrefix(a.Effect, discardsEdits); ok && edited > 0 {
		a.Effect = "discards edits in " + domain.Count(edited, "file") + rest
	}
	if a.Effect == deletesUntracked && untracked > 0 {
		a.Effect = "deletes " + domain.Count(untracked, "untracked file")
	}
	return a
}

// Outlook is what a snapshot could do for a command.
type Outlook struct {
	// Saves is set if a snapshot will be taken.
	Saves bool
	// Unsaved names what it will lack, besides what the acts themselves tell.
	Unsaved []string
}

// Explain says what the acts will do and what could not be brought back.
func Explain(acts []Act, outlook Outlook) string {
	text := Summary(acts)
	if outlook.Saves {
		text += "\nDocket saves a snapshot first, for docket undo."
	}
	if unsaved := slices.Concat(beyondSnapshots(acts), outlook.Unsaved); len(unsaved) > 0 {
		text += "\nCannot be saved or undone: " + domain.OneLine(strings.Join(unsaved, "; ")) + "."
	}
	return text
}

func beyondSnapshots(acts []Act) []string {
	var all Risk
	elsewhere := false
	for _, act := range acts {
		all |= act.Risk
		elsewhere = elsewhere || act.Dir == "" && act.Risk.Has(Saveable)
	}
	var unsaved []string
	for _, limit := range []struct {
		applies bool
		what    string
	}{
		{all.Has(Ignored), "ignored files"},
		{all.Has(Published), "what it overwrites or deletes on the remote"},
		{all.Has(Reflogs), "reflog entries, and the snapshots kept in them"},
		{all.Has(Outside), "what it deletes outside this repository's files and refs"},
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
