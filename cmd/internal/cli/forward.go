package cli

import (
	"context"

	"github.com/spf13/cobra"

	"docket/cmd/internal/workflow"
)

func forwardService(*workflow.Engine, *cobra.Command) service {
	return func(context.Context) error { return nil }
}
