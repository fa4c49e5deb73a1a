package cli

import (
	"context"

	"github.com/spf13/cobra"

	"docket/cmd/internal/workflow"
)

func siteService(*workflow.Engine, *cobra.Command) service {
	return func(context.Context) error { return nil }
}
