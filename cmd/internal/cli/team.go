package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/forward"
	"docket/domain"
	"docket/eventstore/team"
)

func teamCommand(eng *engine.Engine) *cobra.Command {
	command := &cobra.Command{
		Use:     "team",
		Short:   "Set up a team store, or retire a machine's name",
		Example: "  docket team setup --db postgres://docket_owner@db.example.com/docket alice bob\n  docket team retire",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(onTeam(eng, setUpTeam, &cobra.Command{
		Use:   "setup --db ADDRESS [ROLE...]",
		Short: "Create or upgrade the store as its owner, and let roles forward to it",
		Long: `Setup creates or upgrades the tables and makes the role in the address their owner.
Each ROLE, which must exist, can then read the store and append under its own
names, and can change or delete nothing. Run it again to add a role.`,
		Example: "  docket team setup --db postgres://docket_owner@db.example.com/docket alice bob",
	}), onTeam(eng, retire, &cobra.Command{
		Use:   "retire [NAME]",
		Short: "Close a machine's name for good",
		Long: `Retire closes a name: its events stay and verify, and no more are taken. Without
NAME it is this machine's, which then goes on under a new one and sends nothing
twice. Do that after restoring the log from a backup. The store's owner can retire
any name, and a forwarder its own.`,
		Example: "  docket team retire\n  docket team retire bob@laptop-k3x9c2m7qa --db postgres://docket_owner@db.example.com/docket",
		Args:    cobra.MaximumNArgs(1),
	}))
	return command
}

// onTeam has command call run with the store that --db names, or else forward_to.
func onTeam(eng *engine.Engine, run func(*cobra.Command, *engine.Engine, *team.Store, []string) error, command *cobra.Command) *cobra.Command {
	address := command.Flags().String("db", "", "the team store's postgres:// `address`, if not that in forward_to")
	command.RunE = func(command *cobra.Command, args []string) error {
		source := "--db"
		if !command.Flags().Changed("db") {
			config, err := eng.Config()
			if err != nil {
				return err
			} else if config.ForwardTo == "" {
				return usagef("give the team store's address with --db")
			}
			source, *address = "forward_to", config.ForwardTo
		}
		store, err := team.New(*address)
		if err != nil {
			return usagef("%s is %w", source, err)
		}
		return errors.Join(run(command, eng, store, args), store.Close())
	}
	return command
}

func setUpTeam(command *cobra.Command, _ *engine.Engine, store *team.Store, roles []string) error {
	if err := store.Setup(command.Context(), roles); err != nil {
		return err
	}
	news := fmt.Sprintf("%s is ready.", store)
	if len(roles) > 0 {
		news += " These roles can read it and append under their own names: " + strings.Join(roles, ", ") + "."
	}
	command.PrintErrln(domain.OneLine(news))
	return nil
}

func retire(command *cobra.Command, eng *engine.Engine, store *team.Store, args []string) error {
	ctx, own := command.Context(), forward.Origin(eng.Paths)
	name := append(args, own)[0]
	if name == "" {
		return usagef("this machine has not forwarded yet; give the name to retire, as `docket verify --db` lists it")
	} else if err := store.Migrate(ctx); err != nil {
		return err
	}
	origins, err := store.Origins(ctx)
	if err != nil {
		return err
	}
	known, found := origins[name]
	if !found && name != own {
		return fmt.Errorf("nothing was forwarded as %q; `docket verify --db` lists the names", name)
	}
	// A name that is another machine's only has to be given up.
	key, err := forward.Key(ctx, eng.Paths)
	if err == nil && found && (len(args) > 0 || known.Key == "" || known.Key == key.Public) {
		if err = store.Retire(ctx, name, eng.User(ctx, workingFolder())); err == nil {
			command.PrintErrln(domain.OneLine(name + " is retired. Its events stay, and no more are taken."))
		}
	}
	if err != nil || name != own {
		return err
	}
	command.PrintErrln("`docket serve` now forwards this machine's log under a new name, and sends nothing twice.")
	return forward.DropName(ctx, eng)
}
