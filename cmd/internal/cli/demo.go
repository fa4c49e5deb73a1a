package cli

import (
	"os"

	"github.com/spf13/cobra"

	"docket/cmd/internal/demo"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Approve a proposal in a scratch repository, with no Pi, model or token",
		Long: `Demo runs the real sidecar on a scratch repository, with a script in the place
of the agent. You type the reply, then see the commits and their audit trail.
It touches neither your repositories nor your log.`,
		Example: "  docket demo\n  echo yes | docket demo",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			executable, err := os.Executable()
			if err != nil {
				return err
			}
			return (&demo.Demo{Docket: executable, In: command.InOrStdin(), Out: command.OutOrStdout()}).Run(command.Context())
		},
	}
}
