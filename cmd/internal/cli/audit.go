package cli

import (
	"github.com/spf13/cobra"

	"docket/cmd/internal/workflow"
)

func auditCommands(*workflow.Engine) []*cobra.Command { return nil }
