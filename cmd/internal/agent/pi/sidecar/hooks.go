package sidecar

import (
	"context"
	"fmt"

	"docket/cmd/internal/agent"
)

type startArgs struct {
	Protocol int    `json:"protocol"`
	Reason   string `json:"reason"`
}

func (s *server) onStart(ctx context.Context, session agent.Session, args startArgs) (any, error) {
	if args.Protocol != Protocol {
		return nil, fmt.Errorf("the extension speaks protocol %d and the sidecar %d; run `docket install`, then /reload", args.Protocol, Protocol)
	}
	return nil, s.features.Start(ctx, session, args.Reason)
}

func (s *server) onStop(ctx context.Context, _ agent.Session, reason string) (any, error) {
	s.features.Stop(ctx, reason)
	return nil, nil
}

func (s *server) onInput(ctx context.Context, session agent.Session, input agent.Input) (any, error) {
	return s.features.Input(ctx, session, input), nil
}

func (s *server) onPrompt(ctx context.Context, session agent.Session, _ struct{}) (any, error) {
	return s.features.Prompt(ctx, session), nil
}

func (s *server) onBeforeTool(ctx context.Context, session agent.Session, call agent.ToolCall) (any, error) {
	return s.features.BeforeTool(ctx, session, call), nil
}

func (s *server) onAfterTool(ctx context.Context, session agent.Session, call agent.ToolCall) (any, error) {
	return s.features.AfterTool(ctx, session, call), nil
}

func (s *server) onSkipped(ctx context.Context, session agent.Session, callID string) (any, error) {
	s.features.Skipped(ctx, session, callID)
	return nil, nil
}

func (s *server) onSettled(ctx context.Context, session agent.Session, outcome string) (any, error) {
	s.features.Settled(ctx, session, outcome)
	return nil, nil
}

func (s *server) onNavigated(ctx context.Context, session agent.Session, _ struct{}) (any, error) {
	s.features.Navigated(ctx, session)
	return nil, nil
}

func (s *server) onSelected(ctx context.Context, session agent.Session, setting string) (any, error) {
	s.features.Selected(ctx, session, setting)
	return nil, nil
}

func (s *server) onTool(ctx context.Context, session agent.Session, call agent.ToolCall) (any, error) {
	return s.features.Tool(ctx, session, call)
}

type commandArgs struct {
	Name string `json:"name"`
	Args string `json:"args"`
}

func (s *server) onCommand(ctx context.Context, session agent.Session, call commandArgs) (any, error) {
	return nil, s.features.Command(ctx, session, call.Name, call.Args)
}
