package cli

import (
	"context"

	"github.com/spf13/cobra"

	"docket/cmd/internal/workflow"
)

func watchService(*workflow.Engine, *cobra.Command) service {
	return func(context.Context) error { return nil }
}

func watchCommand(*workflow.Engine) *cobra.Command { return &cobra.Command{Use: "watch"} }
