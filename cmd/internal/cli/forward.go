package cli

import (
	"context"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/forward"
	"docket/domain"
)

func forwardService(eng *engine.Engine, command *cobra.Command) service {
	return func(ctx context.Context) error {
		return forward.Run(ctx, eng, func(news string) { command.PrintErrln(domain.OneLine(news)) })
	}
}
