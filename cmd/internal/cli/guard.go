package cli

import (
	"github.com/spf13/cobra"

	"docket/cmd/internal/workflow"
)

func guardCommands(*workflow.Engine) []*cobra.Command { return nil }
