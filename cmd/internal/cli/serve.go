package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/notify"
	"docket/cmd/internal/feature/prflow"
)

// service is one part of `docket serve`. It runs until ctx ends.
type service func(ctx context.Context) error

func serveCommand(eng *engine.Engine) *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Keep requests and watches going with no agent open, serve the audit page and forward the log",
		Long: `Serve keeps reading the open requests that Docket has made, goes on with the PR
flows that are unattended, and keeps every session's watches going. It serves a
read-only page of the log on loopback, and forwards events if config.toml sets
forward_to and forward_repos. It prints the page's link, and stops on Ctrl+C or
SIGTERM.`,
		Example: "  docket serve",
		Args:    cobra.NoArgs,
	}
	services := []service{watchService(eng, command), flowService(eng, command), siteService(eng, command), forwardService(eng, command)}
	command.RunE = func(command *cobra.Command, _ []string) error {
		tellLosses(eng, command)
		notify.New(eng)
		group, ctx := errgroup.WithContext(command.Context())
		for _, run := range services {
			group.Go(func() error { return run(ctx) })
		}
		if err := group.Wait(); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	}
	return command
}

func flowService(eng *engine.Engine, command *cobra.Command) service {
	return func(ctx context.Context) error {
		prflow.NewServer(eng, func(text string) { command.PrintErrln("docket:", text) }).Run(ctx)
		return nil
	}
}
