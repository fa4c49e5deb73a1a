package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/web"
)

func siteService(eng *engine.Engine, command *cobra.Command) service {
	port := command.Flags().Uint16("port", 0, "serve the page on this loopback `port` instead of a free one")
	return func(ctx context.Context) error {
		return web.Serve(ctx, eng, *port, func(link string) {
			command.PrintErrln("The page is at this link, which lets anyone on this machine who has it read your log:")
			fmt.Fprintln(command.OutOrStdout(), link)
		})
	}
}
