package dispatch

import (
	"context"
	"fmt"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain"
)

// Input reports whether a feature keeps the text from the model.
func (d *Dispatcher) Input(ctx context.Context, session agent.Session, input agent.Input) bool {
	d.attend(session)
	for _, f := range d.features {
		if f.Input != nil {
			handled, err := f.Input(ctx, session, input)
			d.report(err)
			if handled {
				return true
			}
		}
	}
	return false
}

// Prompt returns the sections to add to the system prompt.
func (d *Dispatcher) Prompt(ctx context.Context, session agent.Session) map[string]string {
	d.attend(session)
	all := map[string]string{}
	for _, f := range d.features {
		if f.Prompt != nil {
			sections, err := f.Prompt(ctx, session)
			d.report(err)
			for name, text := range sections {
				all[name] = d.host.redact(text)
			}
		}
	}
	return all
}

// BeforeTool returns the first feature's reason for blocking the call, or "".
func (d *Dispatcher) BeforeTool(ctx context.Context, session agent.Session, call agent.ToolCall) string {
	d.attend(session)
	for _, f := range d.features {
		if f.BeforeTool != nil {
			if err := f.BeforeTool(ctx, session, call); err != nil {
				return d.host.clean(err.Error())
			}
		}
	}
	return ""
}

// AfterTool returns the notes to add to the result of a call that ran.
func (d *Dispatcher) AfterTool(ctx context.Context, session agent.Session, call agent.ToolCall) []string {
	notes := []string{}
	for _, f := range d.features {
		if f.AfterTool != nil {
			note, err := f.AfterTool(ctx, session, call)
			d.report(err)
			if note != "" {
				notes = append(notes, d.host.clean(note))
			}
		}
	}
	return notes
}

// Delayed says that a call may start only now.
func (d *Dispatcher) Delayed(ctx context.Context, session agent.Session, callID string, mayHaveRun bool) {
	for _, f := range d.features {
		if f.Delayed != nil {
			d.report(f.Delayed(ctx, session, callID, mayHaveRun))
		}
	}
}

// Skipped says that a call was checked and never ran.
func (d *Dispatcher) Skipped(ctx context.Context, session agent.Session, callID string) {
	for _, f := range d.features {
		if f.Skipped != nil {
			d.report(f.Skipped(ctx, session, callID))
		}
	}
}

// Settled says that the agent has stopped.
func (d *Dispatcher) Settled(ctx context.Context, session agent.Session, outcome string) {
	for _, f := range d.features {
		if f.Settled != nil {
			d.report(f.Settled(ctx, session, outcome))
		}
	}
}

// Navigated says that the session has moved to another of its branches.
func (d *Dispatcher) Navigated(ctx context.Context, session agent.Session) {
	for _, f := range d.features {
		if f.Navigated != nil {
			d.report(f.Navigated(ctx, session))
		}
	}
}

// Selected says that someone else has changed the model or the thinking level.
func (d *Dispatcher) Selected(ctx context.Context, session agent.Session, setting string) {
	d.attend(session)
	for _, f := range d.features {
		if f.Selected != nil {
			d.report(f.Selected(ctx, session, setting))
		}
	}
}

// Tool runs one of Docket's tools, whose own failure is a result. The error is
// for a name that no feature has.
func (d *Dispatcher) Tool(ctx context.Context, session agent.Session, call agent.ToolCall) (agent.ToolResult, error) {
	d.attend(session)
	for _, f := range d.features {
		for _, tool := range f.Tools {
			if tool.Name == call.Name {
				return d.resultOf(tool.Run(ctx, session, call)), nil
			}
		}
	}
	return agent.ToolResult{}, fmt.Errorf("there is no tool %q; run /reload", call.Name)
}

func (d *Dispatcher) resultOf(result agent.ToolResult, err error) agent.ToolResult {
	if err != nil {
		result = agent.ToolResult{Text: err.Error(), Failed: true}
	}
	if code := domain.RefusalCode(err); code != "" {
		result.Details = map[string]any{"refusal": code}
	}
	result.Text = d.host.clean(result.Text)
	return result
}

// Command runs a slash command, whose own failure is shown to the user. The
// error is for a name that no feature has.
func (d *Dispatcher) Command(ctx context.Context, session agent.Session, name, args string) error {
	d.attend(session)
	for _, f := range d.features {
		for _, command := range f.Commands {
			if command.Name == name {
				d.report(command.Run(ctx, session, strings.TrimSpace(args)))
				return nil
			}
		}
	}
	return fmt.Errorf("there is no command %q; run /reload", name)
}
