package sidecar

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain"
)

func (s *server) onStop(ctx context.Context, _ agent.Session, reason string) (any, error) {
	s.stop(ctx, reason)
	return nil, nil
}

func (s *server) onInput(ctx context.Context, session agent.Session, input agent.Input) (any, error) {
	for _, f := range s.features {
		if f.Input != nil {
			handled, err := f.Input(ctx, session, input)
			s.report(err)
			if handled {
				return true, nil
			}
		}
	}
	return false, nil
}

func (s *server) onPrompt(ctx context.Context, session agent.Session, _ struct{}) (any, error) {
	all := map[string]string{}
	for _, f := range s.features {
		if f.Prompt != nil {
			sections, err := f.Prompt(ctx, session)
			s.report(err)
			maps.Copy(all, sections)
		}
	}
	return all, nil
}

// onBeforeTool returns the reason for blocking the call, or "".
func (s *server) onBeforeTool(ctx context.Context, session agent.Session, call agent.ToolCall) (any, error) {
	for _, f := range s.features {
		if f.BeforeTool != nil {
			if err := f.BeforeTool(ctx, session, call); err != nil {
				return domain.Visible(err.Error()), nil
			}
		}
	}
	return "", nil
}

func (s *server) onAfterTool(ctx context.Context, session agent.Session, call agent.ToolCall) (any, error) {
	notes := []string{}
	for _, f := range s.features {
		if f.AfterTool != nil {
			note, err := f.AfterTool(ctx, session, call)
			s.report(err)
			if note != "" {
				notes = append(notes, domain.Visible(note))
			}
		}
	}
	return notes, nil
}

func (s *server) onSettled(ctx context.Context, session agent.Session, outcome string) (any, error) {
	for _, f := range s.features {
		if f.Settled != nil {
			s.report(f.Settled(ctx, session, outcome))
		}
	}
	return nil, nil
}

func (s *server) onNavigated(ctx context.Context, session agent.Session, _ struct{}) (any, error) {
	for _, f := range s.features {
		if f.Navigated != nil {
			s.report(f.Navigated(ctx, session))
		}
	}
	return nil, nil
}

func (s *server) onSelected(ctx context.Context, session agent.Session, setting string) (any, error) {
	for _, f := range s.features {
		if f.Selected != nil {
			s.report(f.Selected(ctx, session, setting))
		}
	}
	return nil, nil
}

func (s *server) onTool(ctx context.Context, session agent.Session, call agent.ToolCall) (any, error) {
	for _, tool := range Describe(s.features).Tools {
		if tool.Name == call.Name {
			result, err := tool.Run(ctx, session, call)
			if err != nil {
				result = agent.ToolResult{Text: err.Error(), Failed: true}
			}
			if code := domain.RefusalCode(err); code != "" {
				result.Details = fields{"refusal": code}
			}
			result.Text = domain.Visible(result.Text)
			return result, nil
		}
	}
	return nil, fmt.Errorf("there is no tool %q; run /reload", call.Name)
}

type commandArgs struct {
	Name string `json:"name"`
	Args string `json:"args"`
}

func (s *server) onCommand(ctx context.Context, session agent.Session, call commandArgs) (any, error) {
	for _, command := range Describe(s.features).Commands {
		if command.Name == call.Name {
			s.report(command.Run(ctx, session, strings.TrimSpace(call.Args)))
			return nil, nil
		}
	}
	return nil, fmt.Errorf("there is no command %q; run /reload", call.Name)
}
