package cli

import (
	"cmp"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"docket/cmd/internal/agent/mcp"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/cmd/internal/version"
)

func mcpCommand(eng *engine.Engine) *cobra.Command {
	var folder string
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve one session of Claude Code or Codex (they run this themselves)",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// Neither an agent that has died nor its terminal may cut the clean-up short.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGHUP)
			return mcp.Serve(command.Context(), os.Stdin, os.Stdout, mcp.Options{
				Version: version.Recorded(), Folder: cmp.Or(folder, eng.Paths.Sidecars()), Tools: pluginManifest(eng).Tools, Features: sidecarFeatures,
				Engine: func() (*engine.Engine, error) {
					paths, err := settings.Locate()
					return engine.New(paths), err
				},
			})
		},
	}
	command.Flags().StringVar(&folder, "hooks", "", "the `folder` in which the plugin's hooks look for it")
	return command
}
