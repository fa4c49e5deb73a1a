// Package cli is the docket command. Data goes to standard output and messages
// to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/cmd/internal/version"
	"docket/domain"
)

// exitStatus is an error that ends the program with that status and no message.
type exitStatus int

const (
	exitFailed        exitStatus = 1
	exitUsage         exitStatus = 2
	exitNeedsApproval exitStatus = 3
	// exitTimedOut is also that of the program timeout.
	exitTimedOut exitStatus = 124
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake in how a command was called.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the command line, given with the program's name, and returns the exit status.
// The engine goes through setups first, which may give it a clock.
func Main(args []string, setups ...func(*engine.Engine)) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once

	eng := engine.New(settings.Paths{})
	for _, setup := range setups {
		setup(eng)
	}
	root, ran := newRoot(eng), false
	root.PersistentPreRunE = func(*cobra.Command, []string) (err error) {
		ran = true
		eng.Paths, err = settings.Locate()
		return err
	}
	root.SetArgs(args[1:])
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !ran {
		err = usageError{err}
	}
	return report(command, errors.Join(err, eng.Close()))
}

func report(command *cobra.Command, err error) int {
	if err == nil {
		return 0
	} else if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	command.PrintErrln("docket:", isolated(onTerminal(command.ErrOrStderr()), domain.Visible(err.Error())))
	if _, ok := errors.AsType[usageError](err); ok {
		command.PrintErrf("Run `%s --help` for its usage.\n", command.CommandPath())
		return int(exitUsage)
	}
	return int(exitFailed)
}

// newRoot builds the commands. They may use engine only once they run.
func newRoot(eng *engine.Engine) *cobra.Command {
	root := &cobra.Command{
		Use:   "docket",
		Short: "Let a coding agent commit, push and merge while you keep the last word",
		Example: `  docket demo       try it in a scratch repository
  docket install    add it to Pi, then say "commit this" there
  docket why HEAD   see who allowed a commit`,
		Version:       "found out when asked for",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.AddTemplateFunc("version", version.Find)
	root.SetVersionTemplate("docket version {{version .Context}}\n")
	for _, group := range []struct {
		id, title string
		commands  []*cobra.Command
	}{
		{"setup", "Set up:", setupCommands(eng)},
		{"audit", "Read the log:", auditCommands(eng)},
		{"keep", "Forget and share:", forgetCommands(eng)},
		{"guard", "Guard:", guardCommands(eng)},
		{"run", "Run:", []*cobra.Command{watchCommand(eng), serveCommand(eng), sidecarCommand(eng), mcpCommand(eng)}},
	} {
		root.AddGroup(&cobra.Group{ID: group.id, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.id
			root.AddCommand(command)
		}
	}
	return root
}
