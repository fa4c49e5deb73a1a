package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/command/argv"
	"docket/domain/journal"
	"docket/forge/local/worktree"
)

const (
	// mostOffered is how many steps the picker lists, and longestPreview how much of a diff is shown.
	mostOffered    = 12
	longestPreview = 32 << 10

	undoIt      = "Undo"
	undoUnclear = "Undo, with the unclear changes"
	cancel      = "Cancel"
)

// undo is /docket undo.
func (j *Journal) undo(ctx context.Context, s agent.Session, name string) error {
	switch {
	case !s.HasUI:
		return domain.Refuse("no-ui", "Nobody can confirm an undo here. Run `docket undo` in a terminal.")
	case !s.Idle:
		return domain.Refuse("busy", "The agent is working. Press Esc to stop it, then run /docket undo again.")
	}
	j.mu.Lock()
	j.catchUp(ctx)
	j.mu.Unlock()
	var err error
	if name == "" {
		name, err = j.pick(ctx)
		if name == "" {
			return err
		}
	}
	request, err := j.steps.Resolve(ctx, j.project, name)
	if err != nil {
		return err
	}
	request.Session = s.ID
	choice, err := j.confirm(ctx, request)
	if choice != undoIt && choice != undoUnclear {
		return err
	}
	request.Unclear = choice == undoUnclear
	outcome, err := j.steps.Undo(ctx, request)
	if err != nil {
		return err
	}
	return errors.Join(j.tell(ctx, request, outcome), Record(ctx, j.engine, outcome.Step, j.project, outcome.Step.Event(j.project)))
}

// pick returns the name of the step or turn that the user chooses, or "".
func (j *Journal) pick(ctx context.Context) (string, error) {
	history, err := j.steps.History(j.project)
	undone := history.Undone()
	history = slices.DeleteFunc(history, func(step journal.Step) bool { return undone[step.ID] })
	if err != nil || len(history) == 0 {
		return "", cmp.Or(err, domain.Refuse("no-steps", "The agent has changed nothing here that could be undone."))
	}
	var labels, names []string
	offer := func(name, label string) {
		labels, names = append(labels, fmt.Sprintf("%d. %s", len(labels)+1, argv.Shorten(j.engine.Secrets.RedactCommand(label), 66))), append(names, name)
	}
	for _, turn := range history[:min(len(history), mostOffered)].Turns() {
		if first := turn[0]; len(turn) > 1 {
			offer(first.Turn.ID, "The whole turn: "+cmp.Or(first.Turn.Brief(), humanize.RelTime(first.Time, j.engine.Now(), "ago", "ahead")))
		}
		for _, step := range turn {
			offer(step.ID, argv.Shorten(step.Call.Brief(), 36)+" · "+step.Event(j.project).Changed())
		}
	}
	reply, err := j.host.Ask(ctx, agent.Question{Title: "Undo which step? The newest is first.", Options: agent.Choices(labels...)})
	return argv.At(names, slices.Index(labels, reply.Choice)), err
}

// confirm shows what the undo would do, and returns the user's choice.
func (j *Journal) confirm(ctx context.Context, request worktree.Request) (string, error) {
	preview, err := j.steps.Preview(ctx, request)
	needsUnclear := err != nil && len(preview.Left) > 0
	if needsUnclear {
		request.Unclear = true
		preview, err = j.steps.Preview(ctx, request)
	}
	if err != nil {
		return "", err
	}
	var diff strings.Builder
	if err := j.steps.Diff(&diff, preview.Step, j.project); err != nil {
		return "", err
	}
	question := agent.Question{
		Title: "Undo " + j.engine.Secrets.RedactCommand(request.Brief()) + "?", Warnings: preview.Notes,
		Detail:  strings.Join(preview.Lines(j.project), "\n") + "\n\n" + argv.Shorten(diff.String(), longestPreview),
		Options: []agent.Option{{Label: undoIt, Approves: true}, {Label: cancel}},
	}
	if needsUnclear || request.Steps.WhollyUnclear() {
		question.Warnings = append(question.Warnings, UnclearWarning)
	}
	if needsUnclear {
		question.Options[0].Label = undoUnclear
	} else if len(preview.Left) > 0 {
		question.Options = slices.Insert(question.Options, 1, agent.Option{Label: undoUnclear, Approves: true})
	}
	reply, err := j.host.Ask(ctx, question)
	return reply.Choice, err
}

// UnclearWarning comes before undoing a step of which no change is certainly the agent's.
const UnclearWarning = "These changes happened while the agent's call ran, but some may be yours."

// tell shows the user and the model what was put back.
func (j *Journal) tell(ctx context.Context, request worktree.Request, outcome worktree.Outcome) error {
	const most = 50
	lines := outcome.Lines(j.project)
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	_, err := j.host.Send(ctx, agent.Message{Kind: "docket-undo", Text: fmt.Sprintf(
		"The user undid %s.\n\n%s\n\nRead these files again before changing them, and do not redo that work unless asked. `docket undo %s` reverses this.",
		domain.Code(request.Brief()), domain.Fence(strings.Join(append(lines, outcome.Notes...), "\n")), outcome.Step.ID)})
	return err
}
