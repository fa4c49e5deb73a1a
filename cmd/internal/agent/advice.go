package agent

import (
	"context"
	"slices"

	"docket/domain"
)

// With returns the feature with advice added to the refusals of its tools and commands.
func (f Feature) With(advice domain.Advice) Feature {
	f.Tools, f.Commands = slices.Clone(f.Tools), slices.Clone(f.Commands)
	for i, tool := range f.Tools {
		f.Tools[i].Run = func(ctx context.Context, s Session, call ToolCall) (ToolResult, error) {
			result, err := tool.Run(ctx, s, call)
			return result, advice.On(err)
		}
	}
	for i, command := range f.Commands {
		f.Commands[i].Run = func(ctx context.Context, s Session, args string) error {
			return advice.On(command.Run(ctx, s, args))
		}
	}
	return f
}
