package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/agent/pi/sidecar"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature"
)

func sidecarCommand(eng *engine.Engine) *cobra.Command {
	return &cobra.Command{
		Use:   "sidecar",
		Short: "Serve one Pi session on the standard streams (Pi runs this itself)",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// Writing to a Pi that has died must not cut the clean-up short.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return sidecar.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout(), eng, func(host agent.Host) []agent.Feature {
				return append(sidecarFeatures(eng, host), keepInstalled(eng, host))
			})
		},
	}
}

// sidecarFeatures adds that a run's memory goes back to the system, since a session mostly waits.
func sidecarFeatures(eng *engine.Engine, host agent.Host) []agent.Feature {
	return append(feature.All(eng, host), agent.Feature{Settled: func(context.Context, agent.Session, string) error {
		go debug.FreeOSMemory()
		return nil
	}})
}
