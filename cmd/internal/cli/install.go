package cli

import (
	"os"

	"github.com/spf13/cobra"

	"docket/cmd/internal/agent/pi"
	"docket/cmd/internal/agent/pi/sidecar"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature"
	"docket/cmd/internal/shim/channel"
)

func setupCommands(eng *engine.Engine) []*cobra.Command {
	return []*cobra.Command{demoCommand(), installCommand(eng), uninstallCommand(eng), doctorCommand(eng)}
}

func installation(eng *engine.Engine) (pi.Installation, error) {
	executable, err := os.Executable()
	return pi.Installation{Paths: eng.Paths, Executable: executable, Manifest: sidecar.Describe(feature.All(eng, nil))}, err
}

func installCommand(eng *engine.Engine) *cobra.Command {
	return &cobra.Command{
		Use:   "install",
		Short: "Add Docket to Pi, or upgrade it in place",
		Long: `Install copies this binary and its Pi extension to Docket's data folder and
registers the extension with Pi. Run it again to upgrade.`,
		Example: "  docket install\n  go run ./cmd/docket install",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			in, err := installation(eng)
			if err != nil {
				return err
			}
			// First, so that an older Docket never replaces the one that wrote the log.
			if _, err := eng.Store(command.Context()); err != nil {
				return err
			}
			changed, err := in.Install(command.Context(), ".")
			if err != nil {
				return err
			}
			if changed {
				command.PrintErrln("Installed. Start Pi in a repository, or /reload a running one, and type /herald commit.")
			} else {
				command.PrintErrln("Docket is already installed and up to date.")
			}
			command.PrintErrf("The docket command is %s; add its folder to PATH if you have no other copy.\n", eng.Paths.Binary())
			return nil
		},
	}
}

func uninstallCommand(eng *engine.Engine) *cobra.Command {
	return &cobra.Command{
		Use:     "uninstall",
		Short:   "Take Docket out of Pi, keeping the log",
		Example: "  docket uninstall",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := (pi.Installation{Paths: eng.Paths}).Uninstall(command.Context()); err != nil {
				return err
			}
			channel.Retire(eng.Paths.Shims(), eng.Now())
			command.PrintErrf("Docket is no longer in Pi. Its log stays at %s.\n", eng.Paths.Database())
			return nil
		},
	}
}
