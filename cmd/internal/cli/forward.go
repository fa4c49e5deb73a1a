package cli

import (
	"context"

	"github.com/spf13/cobra"

	"docket/cmd/internal/workflow"
	"docket/cmd/internal/workflow/forwarding"
	"docket/domain"
)

func forwardService(engine *workflow.Engine, command *cobra.Command) service {
	return func(ctx context.Context) error {
		return forwarding.Run(ctx, engine, func(news string) { command.PrintErrln(domain.OneLine(news)) })
	}
}
