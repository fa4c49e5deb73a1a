package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	feature "docket/cmd/internal/feature/journal"
	"docket/domain"
	"docket/domain/journal"
	"docket/forge/local/locate"
	"docket/forge/local/worktree"
)

// Without --all, the list has this many steps, and this many lines for each.
const stepsListed, linesListed = 20, 5

// listedStep is the JSON of a step in the list.
type listedStep struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Before is the call that made it.
	Before   string `json:"before"`
	Worktree string `json:"worktree,omitempty"`
	// Unneeded is set if it lost nothing, so that "last" passes over it.
	Unneeded bool          `json:"unneeded,omitempty"`
	Turn     string        `json:"turn,omitempty"`
	Prompt   string        `json:"prompt,omitempty"`
	Files    []domain.Path `json:"files"`
	Refs     []domain.Path `json:"refs"`
	Undone   bool          `json:"undone,omitempty"`
}

func (u *undoRun) list() error {
	if u.top == "" {
		return nil
	}
	history, err := u.steps.History(u.top)
	switch {
	case err != nil:
		return err
	case len(history) == 0:
		u.note("There are no steps here. Docket records one for each of the agent's calls that changes something.")
		return nil
	case u.json:
		return u.listJSON(history)
	}
	shown, undone := history, history.Undone()
	if !u.all {
		shown = history[:min(len(history), stepsListed)]
	}
	for _, turn := range shown.Turns() {
		u.listTurn(turn, undone)
	}
	if more := len(history) - len(shown); more > 0 {
		u.note("There are %d earlier steps, which --all lists.", more)
	}
	u.note("Undo one with `docket undo NAME`, or the latest loss with `docket undo last`.")
	return nil
}

func (u *undoRun) listTurn(steps journal.History, undone map[string]bool) {
	margin, ago := "", u.paint(faint, humanize.RelTime(steps[0].Time, u.engine.Now(), "ago", "ahead"))
	if turn := steps[0].Turn; turn.ID != "" {
		u.line(u.paint(yellow, turn.ID), ago, u.paint(bold, u.engine.Redact(turn.Brief())))
		margin = "  "
	}
	for _, step := range steps {
		words := []string{margin + u.paint(yellow, step.ID), ago, u.paint(plain, u.callOf(step))}
		if margin != "" {
			words = append(words[:1], words[2])
		}
		if undone[step.ID] {
			words = append(words, u.paint(faint, "(undone)"))
		}
		u.line(words...)
		lines := step.Lines(u.top)
		if more := len(lines) - linesListed; more > 1 && !u.all {
			lines = append(lines[:linesListed], fmt.Sprintf("and %d more", more))
		}
		u.block(margin+"  ", faint, strings.Join(lines, "\n"))
	}
}

func (u *undoRun) callOf(step journal.Step) string {
	step.Call.Text = u.engine.Secrets.RedactCommand(step.Call.Text)
	return step.Call.Brief()
}

func (u *undoRun) listJSON(history journal.History) error {
	undone := history.Undone()
	for _, step := range history {
		listed := listedStep{
			ID: step.ID, Time: step.Time, Before: u.callOf(step), Unneeded: !u.steps.Lost(u.command.Context(), step),
			Turn: step.Turn.ID, Prompt: u.engine.Redact(step.Turn.Prompt), Undone: undone[step.ID],
		}
		listed.Files, listed.Refs, _ = changed(step.Parts, u.top)
		if len(step.Parts) == 1 && step.Parts[0].Top != u.top {
			listed.Worktree = step.Parts[0].Top
		}
		if err := u.encode(listed); err != nil {
			return err
		}
	}
	return nil
}

// diff prints a step's changes to files.
func (p *printer) diff(steps *worktree.Journal, step journal.Step, top string) error {
	var text strings.Builder
	err := steps.Diff(&text, step, top)
	if text.Len() > 0 {
		p.line()
	}
	for line := range strings.Lines(text.String()) {
		colour := map[byte]style{'+': green, '-': red, '@': cyan}[line[0]]
		line = domain.Visible(strings.TrimSuffix(line, "\n"))
		if p.colour && colour != "" {
			line = "\x1b[" + string(colour) + "m" + line + "\x1b[0m"
		}
		fmt.Fprintln(p.out, line)
	}
	return err
}

// showSteps prints the steps that an id names in the journal's store, and reports whether there are any.
func (r *reader) showSteps(id string) (bool, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	if kind, _, _ := strings.Cut(id, "-"); kind != "step" && kind != "turn" && kind != "undo" {
		return false, nil
	}
	steps := feature.Open(r.engine)
	top, _ := locate.Disk{}.Repository(workingFolder())
	request, err := steps.Resolve(r.command.Context(), top, id)
	if err != nil { // The log may still know of it.
		return false, nil
	}
	for _, step := range request.Steps {
		if r.json {
			err = cmp.Or(err, r.encode(step))
			continue
		}
		r.line(r.paint(yellow, step.ID), r.paint(faint, step.Time.Local().Format(time.DateTime)), r.paint(faint, step.Turn.ID))
		r.block("  > ", plain, r.engine.Redact(step.Turn.Prompt))
		r.block("  $ ", bold, r.engine.Secrets.RedactCommand(step.Call.Text))
		r.block("  ", plain, strings.Join(step.Lines(top), "\n"))
		err = cmp.Or(err, r.diff(steps, step, top))
	}
	return true, err
}

// workingFolder is "" if it has been deleted.
func workingFolder() string {
	dir, _ := os.Getwd()
	return dir
}
