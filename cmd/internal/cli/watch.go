package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	watchfeature "docket/cmd/internal/feature/watch"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/watch"
)

func watchService(eng *engine.Engine, command *cobra.Command) service {
	return func(ctx context.Context) error {
		if _, err := eng.Forges(); err != nil {
			return err
		}
		watchfeature.ForEveryone(eng).Run(ctx, watchTrouble(command))
		return nil
	}
}

func watchTrouble(command *cobra.Command) func(error) {
	return func(err error) { command.PrintErrln("docket: cannot watch for merges:", domain.Visible(err.Error())) }
}

type watchOptions struct {
	wait, list, all, cancel, json bool
	timeout                       time.Duration

	command  *cobra.Command
	terminal watchfeature.Terminal
}

func watchCommand(eng *engine.Engine) *cobra.Command {
	var o watchOptions
	o.command = &cobra.Command{
		Use:   "watch [LINK]",
		Short: "Watch a change until it merges, or list or cancel watches",
		Long: `Watch checks a pull request, merge request or Gerrit change, and leaves a watch
for ` + "`docket serve`" + ` to keep going. With no link it takes the current branch's request.

With --wait it does the polling itself, and exits with 0 once the change has
merged, or with 1 if it is closed, the watch is cancelled or the login fails.
When --timeout runs out it exits with 124, and the watch stays.`,
		Example: `  docket watch https://github.com/owner/repository/pull/123 --wait && make deploy
  docket watch --list
  docket watch --cancel https://github.com/owner/repository/pull/123`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			dir, _ := os.Getwd() // a link needs no working directory
			tellLosses(eng, command)
			o.terminal = watchfeature.NewTerminal(eng, dir)
			return o.run(command.Context(), args)
		},
	}
	flags := o.command.Flags()
	flags.BoolVar(&o.wait, "wait", false, "wait until the change merges or is closed")
	flags.DurationVar(&o.timeout, "timeout", 0, "with --wait, give up after this `time`, such as 30m")
	flags.BoolVar(&o.list, "list", false, "list the watches of every session")
	flags.BoolVar(&o.all, "all", false, "with --list, include watches that have ended")
	flags.BoolVar(&o.cancel, "cancel", false, "end every watch of the change")
	flags.BoolVar(&o.json, "json", false, "print JSON, a watch to a line")
	return o.command
}

func (o *watchOptions) run(ctx context.Context, args []string) error {
	switch {
	case o.wait && o.cancel, o.list && (o.wait || o.cancel):
		return usagef("give only one of --wait, --list and --cancel")
	case o.command.Flags().Changed("timeout") && (!o.wait || o.timeout <= 0):
		return usagef("--timeout goes with --wait, and takes a time above zero, such as 30m")
	case o.all && !o.list:
		return usagef("--all goes with --list")
	case o.list && len(args) > 0:
		return usagef("--list takes no link")
	case o.list:
		return o.runList(ctx)
	// An unset variable in a script must not mean the current branch.
	case len(args) > 0 && strings.TrimSpace(args[0]) == "":
		return usagef("the link is empty; leave it out for the current branch's request")
	}
	ref, err := o.terminal.Identify(ctx, strings.Join(args, ""))
	if domain.RefusalCode(err) == "bad-link" {
		return usageError{err}
	} else if err != nil {
		return err
	} else if !o.cancel {
		return o.runWatch(ctx, ref)
	}
	cancelled, err := o.terminal.Cancel(ctx, ref)
	return errors.Join(o.print(cancelled...), err)
}

func (o *watchOptions) runList(ctx context.Context) error {
	watches, err := o.terminal.List(ctx)
	watches = slices.DeleteFunc(watches, func(w watchfeature.Listed) bool { return w.Ended() && !o.all })
	if err == nil && len(watches) == 0 {
		o.command.PrintErrln("Nothing is being watched.")
	}
	return errors.Join(err, o.print(watches...))
}

func (o *watchOptions) runWatch(ctx context.Context, ref change.Ref) error {
	if o.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.timeout)
		defer cancel()
	}
	last, err := o.terminal.Watch(ctx, ref, func(w watchfeature.Listed) bool {
		more := o.wait && !w.Ended() && w.Status != watch.IsPaused
		if more {
			o.command.PrintErrln(w)
		}
		return more
	}, watchTrouble(o.command))
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		o.command.PrintErrf("docket: %s has not merged within %s; the watch stays until you end it with --cancel\n", ref.URL(), o.timeout)
		return exitTimedOut
	} else if errors.Is(err, context.Canceled) {
		return errors.New("interrupted; the watch stays until you end it with --cancel")
	} else if err != nil {
		return err
	} else if err := o.print(last); err != nil {
		return err
	}
	switch {
	case last.Status == watch.IsPaused:
		return errors.New("the login failed; log in, then run this again")
	case o.wait && last.Status != watch.IsMerged:
		return exitFailed
	case !last.Ended():
		o.command.PrintErrln("The watch goes on while `docket serve` runs. To wait for it here, add --wait.")
	}
	return nil
}

func (o *watchOptions) print(watches ...watchfeature.Listed) (err error) {
	out := o.command.OutOrStdout()
	for _, w := range watches {
		if o.json {
			err = json.NewEncoder(out).Encode(w)
		} else if w.Session != "" {
			_, err = fmt.Fprintf(out, "%s [session %s]\n", w, domain.OneLine(w.Session))
		} else {
			_, err = fmt.Fprintln(out, w)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
