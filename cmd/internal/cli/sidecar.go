package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"docket/cmd/internal/sidecar"
	"docket/cmd/internal/workflow"
	"docket/cmd/internal/workflow/auditing"
	"docket/cmd/internal/workflow/guarding"
	"docket/cmd/internal/workflow/heralding"
	"docket/cmd/internal/workflow/noticing"
	"docket/cmd/internal/workflow/reviewing"
	"docket/cmd/internal/workflow/summarizing"
	"docket/cmd/internal/workflow/watching"
)

func sidecarCommand(engine *workflow.Engine) *cobra.Command {
	return &cobra.Command{
		Use:   "sidecar",
		Short: "Serve one Pi session on the standard streams (Pi runs this itself)",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// Writing to a Pi that has died must not cut the clean-up short.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return sidecar.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout(), features(engine))
		},
	}
}

// features wires the workflows of a session together. Hooks run in this order.
func features(engine *workflow.Engine) sidecar.Features {
	return func(host workflow.Host) []workflow.Feature {
		herald := heralding.New(engine, host)
		outbox := noticing.New(engine, host)
		flow := reviewing.New(engine, host, herald)
		return []workflow.Feature{
			herald.Feature(),
			flow.Feature(),
			guarding.New(engine, host, herald, flow).Feature(),
			watching.New(engine, host).Feature(),
			outbox.Feature(),
			summarizing.New(engine, host).Feature(),
			auditing.New(engine, host).Feature(),
		}
	}
}
