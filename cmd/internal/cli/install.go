package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"docket/cmd/internal/agent/mcp"
	"docket/cmd/internal/agent/mcp/plugin"
	"docket/cmd/internal/agent/pi"
	"docket/cmd/internal/agent/pi/sidecar"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature"
	"docket/cmd/internal/settings"
	"docket/cmd/internal/shim/channel"
	"docket/domain/command/argv"
)

var agentNames = []string{"pi", "claude", "codex"}

func setupCommands(eng *engine.Engine) []*cobra.Command {
	return []*cobra.Command{demoCommand(), installCommand(eng), uninstallCommand(eng), doctorCommand(eng)}
}

func installedBinary(eng *engine.Engine) (settings.Binary, error) {
	executable, err := os.Executable()
	return settings.Binary{Path: eng.Paths.Binary(), From: executable}, err
}

func piExtension(eng *engine.Engine) pi.Installation {
	return pi.Installation{Paths: eng.Paths, Manifest: sidecar.Describe(feature.All(eng, nil))}
}

func pluginManifest(eng *engine.Engine) sidecar.Manifest {
	return sidecar.Describe(mcp.Offered(feature.All(eng, nil)))
}

func pluginFor(eng *engine.Engine, agent *plugin.Agent) plugin.Installation {
	return plugin.Installation{Agent: agent, Paths: eng.Paths, Commands: pluginManifest(eng).Commands}
}

// setup is Docket's place in one agent.
type setup struct {
	name, title string
	// next is what to do once it has been installed.
	next string
	installer
}

type installer interface {
	// Present reports whether the agent is on this machine, and Exists whether Docket is in it.
	Present() bool
	Exists() bool
	// Ready returns what stands in the way of installing.
	Ready(context.Context) error
	Install(context.Context) (changed bool, err error)
	Uninstall(context.Context) error
}

func setups(eng *engine.Engine) []setup {
	return []setup{
		{"pi", "Pi", "Start Pi in a repository, or /reload a running one, and type /herald commit.", piExtension(eng)},
		{"claude", plugin.Claude.Title, "Start Claude Code in a repository, and type /herald commit.", pluginFor(eng, plugin.Claude)},
		{"codex", plugin.Codex.Title, "Start Codex in a repository, trust Docket's hooks when it asks, and type $herald commit. Until they are trusted, nothing is guarded.", pluginFor(eng, plugin.Codex)},
	}
}

func installCommand(eng *engine.Engine) *cobra.Command {
	return &cobra.Command{
		Use:   "install [pi|claude|codex]",
		Short: "Add Docket to Pi, Claude Code or Codex, or upgrade it in place",
		Long: `Install copies this binary to Docket's data folder and registers it with an agent.
Without a name that is Pi, if it is there. Every agent that has Docket is upgraded.`,
		Example:   "  docket install\n  docket install claude\n  go run ./cmd/docket install",
		ValidArgs: agentNames,
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			// First, so that an older Docket never replaces the one that wrote the log.
			if _, err := eng.Store(command.Context()); err != nil {
				return err
			}
			chosen, others := chooseSetups(setups(eng), argv.At(args, 0))
			if err := install(command, eng, chosen); err != nil {
				return err
			}
			for _, other := range others {
				if len(args) == 0 {
					command.PrintErrf("%s is on this machine; `docket install %s` adds Docket to it.\n", other.title, other.name)
				}
			}
			return nil
		},
	}
}

// chooseSetups adds to the named one those that share its binary. The others are the rest that are present.
func chooseSetups(all []setup, name string) (chosen, others []setup) {
	if name == "" && (all[0].Present() || !slices.ContainsFunc(all, setup.Present)) {
		name = all[0].name
	}
	for _, s := range all {
		if s.name == name || s.Exists() && s.Present() {
			chosen = append(chosen, s)
		} else if s.Present() {
			others = append(others, s)
		}
	}
	return chosen, others
}

func install(command *cobra.Command, eng *engine.Engine, chosen []setup) error {
	if len(chosen) == 0 {
		command.PrintErrln("Pi is not on PATH, so nothing was installed.")
		return nil
	}
	binary, err := installedBinary(eng)
	for _, s := range chosen {
		err = errors.Join(err, s.Ready(command.Context()))
	}
	if err != nil {
		return err
	}
	upgraded, err := binary.Write()
	if err != nil {
		return err
	}
	for _, s := range chosen {
		changed, err := s.Install(command.Context())
		if err != nil {
			return err
		} else if changed || upgraded {
			command.PrintErrln("Installed.", s.next)
		} else {
			command.PrintErrf("Docket is already installed and up to date in %s.\n", s.title)
		}
	}
	command.PrintErrf("The docket command is %s; add its folder to PATH if you have no other copy.\n", binary.Path)
	return nil
}

func uninstallCommand(eng *engine.Engine) *cobra.Command {
	return &cobra.Command{
		Use:       "uninstall [pi|claude|codex]",
		Short:     "Take Docket out of one agent or of all, keeping the log",
		Example:   "  docket uninstall\n  docket uninstall codex",
		ValidArgs: agentNames,
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			all := setups(eng)
			inUse := slices.ContainsFunc(all, setup.Exists)
			for _, s := range all {
				// With no files left, an agent may still have Docket in its settings.
				if s.name != argv.At(args, 0) && (len(args) > 0 || !s.Exists() && (inUse || s.name != "pi")) {
					continue
				} else if err := s.Uninstall(command.Context()); err != nil {
					return err
				}
				command.PrintErrf("Docket is no longer in %s. Its log stays at %s.\n", s.title, eng.Paths.Database())
			}
			if slices.ContainsFunc(all, setup.Exists) {
				return nil
			}
			channel.Retire(eng.Paths.Shims(), eng.Now())
			return settings.Binary{Path: eng.Paths.Binary()}.Remove()
		},
	}
}
