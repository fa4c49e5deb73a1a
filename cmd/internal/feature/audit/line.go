package audit

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/journal"
	"docket/forge/local/worktree"
	"docket/projections"
	"docket/projections/answer"
	"docket/projections/query"
)

// Line is what lies behind a line of a working file. Its Text and Prompt are untrusted.
type Line struct {
	Path   domain.Path `json:"path"`
	Number int         `json:"line"`
	Text   string      `json:"text"`
	// Written is nil unless this machine's journal has the step that wrote it.
	Written *Written `json:"written,omitempty"`
	// Story is that of the commit which git blame gives, and has none for an uncommitted line.
	answer.Story
}

// Written is the step of the journal in which a line appeared.
type Written struct {
	Step  string    `json:"step"`
	Time  time.Time `json:"time"`
	Agent string    `json:"agent,omitempty"`
	Model string    `json:"model,omitempty"`
	// Prompt is what the user typed to start the turn.
	Prompt string `json:"prompt,omitempty"`
	// Unclear says that the call did not name the file, so the user may have saved it meanwhile.
	Unclear bool `json:"unclear,omitempty"`
}

// WhyLine tells the story of a line, counted from 1, of a file named from the top.
func (c *Clone) WhyLine(ctx context.Context, path domain.Path, number int) (Line, error) {
	content, err := os.ReadFile(filepath.Join(c.Top, string(path)))
	if err != nil {
		return Line{}, err
	}
	lines := journal.Lines(string(bytes.TrimPrefix(content, []byte("\ufeff"))))
	if number < 1 || number > len(lines) {
		return Line{}, domain.Refuse("bad-line", "%s has %s, so there is no line %d.", path, domain.Count(len(lines), "line"), number)
	}
	blamed, err := c.BlameLine(ctx, path, number)
	if err != nil {
		return Line{}, err
	}
	line := Line{Path: path, Number: number, Text: lines[number-1], Story: answer.Story{Commit: blamed.Commit, Events: []projections.Entry{}}}
	untold := domain.Refuse("no-record", "Docket has no record of %s:%d. It is not committed, and the journal has no step of an agent's that wrote it.", path, number)
	if blamed.Commit != "" {
		var story answer.Story
		if story, untold = answer.WhyCommit(ctx, c.log, blamed.Commit, c); untold == nil {
			line.Story = story
		} else if domain.RefusalCode(untold) != "no-record" {
			return Line{}, untold
		}
	}
	if line.Written, err = c.writer(ctx, blamed.Committed, []domain.Path{path, blamed.Path}, lines, number-1); err != nil {
		return Line{}, err
	} else if line.Written == nil && len(line.Answer) == 0 {
		return Line{}, untold
	}
	line.Answer = slices.Concat(line.Written.told(), line.Answer)
	switch {
	case blamed.Commit == "":
		line.Answer = append(line.Answer, "It is not committed yet.")
	case untold != nil:
		line.Answer = append(line.Answer, "Docket has no record of who made its commit, or of an approval.")
	}
	return line, nil
}

func (w *Written) told() []string {
	if w == nil {
		return []string{"This machine's journal has no step of an agent's that wrote the line, and so no prompt."}
	}
	agent := cmp.Or(projections.Worker(w.Agent, w.Model), "the agent")
	told := []string{"Written by " + agent + " in " + domain.OneLine(w.Step) + "."}
	if w.Unclear {
		told[0] = "It appeared in " + domain.OneLine(w.Step) + ", during a call of " + agent + " that did not name the file."
	}
	if w.Prompt != "" {
		told = append(told, domain.OneLine("The prompt was "+domain.Quote(w.Prompt)+"."))
	}
	return told
}

// mostSteps is how many of a file's latest steps are searched for a line.
const mostSteps = 200

// writer reads this machine's log and journal, whichever log is asked about.
func (c *Clone) writer(ctx context.Context, committed time.Time, paths []domain.Path, lines []string, index int) (*Written, error) {
	if !c.engine.HasLog() {
		return nil, nil
	}
	entries, err := c.stepsOn(ctx, committed, slices.Compact(paths))
	steps, finder := worktree.Open(c.engine.Paths.Journal(), c.engine.Now), journal.NewFinder(lines, index)
	var written *Written
	for _, entry := range slices.Backward(entries) {
		stepped, _ := entry.Event().(journal.Stepped)
		for _, change := range stepped.Files {
			if slices.Contains(paths, change.Path) && !finder.Sure() && change.Writes() && finder.Better(steps.Texts(change)) {
				written = &Written{Step: stepped.Step, Time: entry.Time, Agent: entry.Agent, Model: entry.Model, Unclear: change.Cause == journal.Unclear}
			}
		}
	}
	if written == nil {
		return nil, err
	}
	found, err := steps.Find(written.Step)
	for _, step := range found {
		written.Prompt = c.engine.Redact(strings.TrimSpace(step.Turn.Prompt))
	}
	return written, err
}

// stepsOn returns, oldest first, the steps that may have changed the files before a commit was made, if one was.
func (c *Clone) stepsOn(ctx context.Context, committed time.Time, paths []domain.Path) (entries []projections.Entry, _ error) {
	store, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	log := query.Local(store)
	f, err := c.localEvents(ctx, log)
	if err != nil {
		return nil, err
	}
	f.Limit = mostSteps
	if !committed.IsZero() {
		f.Until = committed.Add(time.Second)
	}
	for _, path := range paths {
		f.AnyOf = append(f.AnyOf, query.FileTerm(path))
	}
	if entries, err = log.Decoded(ctx, f); err != nil || len(entries) > 0 || committed.IsZero() {
		return entries, err
	}
	f.Until = time.Time{} // The commit's date may have been set back.
	return log.Decoded(ctx, f)
}
