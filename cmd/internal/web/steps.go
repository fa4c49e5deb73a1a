package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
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
	Undone  bool
	Changes []string
	Diff    diff
}

// Top is the working tree in which it was made.
func (s shownStep) Top() string { return s.Parts[0].Top }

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
	history, err := s.history(page.folders())
	undone, words := history.Undone(), page.Get("q")
	turns := slices.DeleteFunc(history, func(step journal.Step) bool {
		return !page.covers(step.Time) || words != "" && missing(words, s.shown(step, undone).text()) > 0
	}).Turns()
	if page.OldestFirst() {
		slices.Reverse(turns)
	}
	for _, turn := range page.cut(turns) {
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

// cut returns the page's turns, and sets its links.
func (p *stepsPage) cut(turns []journal.History) []journal.History {
	from, _ := strconv.Atoi(p.Get("after"))
	from = min(max(from, 0), len(turns))
	to := min(from+turnsListed, len(turns))
	if from > 0 {
		p.Back = p.With("after", strconv.Itoa(max(from-turnsListed, 0)))
	}
	if to < len(turns) {
		p.Next = p.With("after", strconv.Itoa(to))
	}
	return turns[from:to]
}

// history returns the steps of several working trees, newest first and each once.
func (s *site) history(folders []string) (all journal.History, err error) {
	for _, folder := range folders {
		steps, err := s.journal().History(folder)
		if err != nil {
			return nil, err
		}
		all = append(all, steps...)
	}
	seen := map[string]bool{}
	all = slices.DeleteFunc(all, func(step journal.Step) bool {
		again := seen[step.ID] || len(step.Parts) == 0
		seen[step.ID] = true
		return again
	})
	slices.SortStableFunc(all, func(a, b journal.Step) int { return b.Time.Compare(a.Time) })
	return all, nil
}

func (s *site) shown(step journal.Step, undone map[string]bool) shownStep {
	step.Turn.Prompt, step.Call.Text = s.engine.Redact(step.Turn.Prompt), s.engine.Secrets.RedactCommand(step.Call.Text)
	return shownStep{Step: step, Undone: undone[step.ID], Changes: step.Lines(step.Parts[0].Top)}
}

func (s shownStep) text() string {
	return strings.Join(append([]string{s.ID, s.Turn.ID, s.Session, s.Top(), s.Turn.Prompt, s.Call.Text}, s.Changes...), "\n")
}

// stepsNamed returns a step, or a turn's from the first on, with their diffs.
func (s *site) stepsNamed(ctx context.Context, id string) (steps []shownStep, _ error) {
	if kind, _, _ := strings.Cut(id, "-"); kind != "step" && kind != "turn" && kind != "undo" {
		return nil, nil
	}
	repos, err := s.log.Repositories(ctx)
	if err != nil {
		return nil, err
	}
	history, err := s.history(form{Repos: repos}.folders())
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
	top := step.Parts[0].Top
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
