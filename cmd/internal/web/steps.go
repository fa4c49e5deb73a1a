package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"docket/domain/journal"
	"docket/forge/local/worktree"
)

// A page lists this many turns, and this many of each step's changes.
const turnsListed, changesListed = 30, 6

type stepsPage struct {
	form
	pager
	Turns [][]shownStep
}

// shownStep is one of the journal's, with the secrets out of its prompt and command.
type shownStep struct {
	journal.Step
	// Top is the working tree in which it was made.
	Top     string
	Undone  bool
	Changes []string
	Diff    diff
}

// Some returns the first of its changes.
func (s shownStep) Some() []string {
	if more := len(s.Changes) - changesListed; more > 1 {
		return append(s.Changes[:changesListed:changesListed], fmt.Sprintf("and %d more", more))
	}
	return s.Changes
}

func (s *site) journal() *worktree.Journal {
	return worktree.Open(s.engine.Paths.Journal(), s.engine.Now)
}

func (s *site) steps(r *http.Request) (_ any, err error) {
	page := &stepsPage{}
	if page.form, err = s.formOf(r); err != nil {
		return page, err
	}
	history, err := s.journal().All()
	undone := history.Undone()
	turns := slices.DeleteFunc(history, func(step journal.Step) bool { return !s.picks(page.form, step) }).Turns()
	if page.OldestFirst() {
		slices.Reverse(turns)
	}
	turns, page.pager = cut(page.form, turns, turnsListed)
	for _, turn := range turns {
		var steps []shownStep
		for _, step := range turn {
			steps = append(steps, s.shown(step, undone))
		}
		if page.OldestFirst() {
			slices.Reverse(steps)
		}
		page.Turns = append(page.Turns, steps)
	}
	return page, err
}

// picks tries the words on a step as it is stored first, because taking secrets out is slow.
func (s *site) picks(f form, step journal.Step) bool {
	inRepo := f.Repo == nil || slices.ContainsFunc(step.Parts, func(part journal.Part) bool {
		return slices.ContainsFunc(f.Repo.Folders, func(folder string) bool { return strings.HasPrefix(part.Top+"/", folder+"/") })
	})
	words := f.Get("q")
	return inRepo && f.covers(step.Time) && (words == "" || missing(words, textOf(step)) == 0 && missing(words, textOf(s.redacted(step))) == 0)
}

func textOf(step journal.Step) string {
	return strings.Join(append([]string{step.ID, step.Turn.ID, step.Session, topOf(step), step.Turn.Prompt, step.Call.Text}, step.Lines(topOf(step))...), "\n")
}

func topOf(step journal.Step) string {
	if len(step.Parts) == 0 {
		return ""
	}
	return step.Parts[0].Top
}

func (s *site) redacted(step journal.Step) journal.Step {
	step.Turn.Prompt, step.Call.Text = s.engine.Redact(step.Turn.Prompt), s.engine.Secrets.RedactCommand(step.Call.Text)
	return step
}

func (s *site) shown(step journal.Step, undone map[string]bool) shownStep {
	return shownStep{Step: s.redacted(step), Top: topOf(step), Undone: undone[step.ID], Changes: step.Lines(topOf(step))}
}

// stepsNamed returns a step, or a turn's from the first on, with their diffs.
func (s *site) stepsNamed(id string) (steps []shownStep, _ error) {
	if kind, _, _ := strings.Cut(id, "-"); kind != "step" && kind != "turn" && kind != "undo" {
		return nil, nil
	}
	history, err := s.journal().All()
	undone, room := history.Undone(), newRoom()
	for _, step := range slices.Backward(history) {
		if step.ID == id || step.Turn.ID == id {
			shown := s.shown(step, undone)
			shown.Diff = s.stepDiff(step, room)
			steps = append(steps, shown)
		}
	}
	return steps, err
}

// stepDiff takes secrets out, since the journal also holds files that were never meant for a commit.
func (s *site) stepDiff(step journal.Step, room *room) (d diff) {
	top := topOf(step)
	for _, part := range step.Parts {
		for _, c := range part.FilesFrom(top) {
			file := fileDiff{Path: c.Path, Problem: "Git ignores this file, so it may be private."}
			if !c.Ignored {
				var patch strings.Builder
				_ = s.journal().Diff(&patch, journal.Step{Parts: []journal.Part{{Top: top, Files: []journal.Change{c}}}}, top) // A builder cannot fail.
				file = room.fit(c.Path, s.engine.Redact(patch.String()))
			}
			d.Files = append(d.Files, file)
		}
	}
	d.Command = "docket show " + step.ID
	return d
}
