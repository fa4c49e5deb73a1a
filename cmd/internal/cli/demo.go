package cli

import (
	"os"

	"github.com/spf13/cobra"

	"docket/cmd/internal/demo"
)

func demoCommand() *cobra.Command {
	var keep bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "Approve a proposal in a scratch repository, with no agent, model or token",
		Long: `Demo runs Docket on a scratch repository, with a script in the place
of the agent. You type the reply, then see the commits and their audit trail,
also as a page. It touches neither your repositories nor your log.`,
		Example: "  docket demo\n  echo yes | docket demo --keep",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			executable, err := os.Executable()
			if err != nil {
				return err
			}
			showing := demo.Demo{
				Docket: executable, In: command.InOrStdin(), Out: command.OutOrStdout(),
				Keep: keep, Attended: onTerminal(os.Stdin) && onTerminal(command.OutOrStdout()),
			}
			return showing.Run(command.Context())
		},
	}
	command.Flags().BoolVar(&keep, "keep", false, "keep the scratch repository and its log, and say how to open their page")
	return command
}
