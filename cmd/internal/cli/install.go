package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"docket/cmd/internal/agent/mcp"
	"docket/cmd/internal/agent/mcp/plugin"
	"docket/cmd/internal/agent/pi"
	"docket/cmd/internal/agent/pi/sidecar"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature"
	"docket/cmd/internal/feature/forward"
	"docket/cmd/internal/running"
	"docket/cmd/internal/settings"
	"docket/cmd/internal/shim/channel"
	"docket/cmd/internal/version"
	"docket/domain"
	"docket/domain/command/argv"
)

var agentNames = []string{"pi", "claude", "codex"}

func setupCommands(eng *engine.Engine) []*cobra.Command {
	return []*cobra.Command{demoCommand(), installCommand(eng), uninstallCommand(eng), doctorCommand(eng)}
}

// ownBinary returns this program as it is once installed.
func ownBinary(eng *engine.Engine) (settings.Files, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	program, err := os.ReadFile(executable)
	return settings.Files{eng.Paths.Binary(): program}, err
}

func piExtension(eng *engine.Engine, tell func(string)) pi.Installation {
	return pi.Installation{Installer: settings.Installer{Paths: eng.Paths, Tell: tell}, Manifest: sidecar.Describe(feature.All(eng, nil))}
}

func pluginManifest(eng *engine.Engine) sidecar.Manifest {
	return sidecar.Describe(mcp.Offered(feature.All(eng, nil)))
}

func pluginFor(eng *engine.Engine, agent *plugin.Agent, tell func(string)) plugin.Installation {
	return plugin.Installation{Agent: agent, Installer: settings.Installer{Paths: eng.Paths, Tell: tell}, Commands: pluginManifest(eng).Commands}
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

func teller(command *cobra.Command) func(string) {
	return func(text string) { command.PrintErrln(domain.Visible(text)) }
}

func setups(eng *engine.Engine, tell func(string)) []setup {
	return []setup{
		{"pi", "Pi", "Start Pi in a repository, or /reload a running one, and say “commit this”.", piExtension(eng, tell)},
		{"claude", plugin.Claude.Title, "Start Claude Code in a repository, and say “commit this”.", pluginFor(eng, plugin.Claude, tell)},
		{"codex", plugin.Codex.Title, "Start Codex in a repository, trust Docket's hooks when it asks, and say “commit this”. Until they are trusted, nothing is guarded.", pluginFor(eng, plugin.Codex, tell)},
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
			chosen, others := chooseSetups(setups(eng, teller(command)), argv.At(args, 0))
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
	var err error
	for _, s := range chosen {
		err = errors.Join(err, s.Ready(command.Context()))
	}
	if err != nil {
		return err
	}
	upgraded, err := installBinary(command, eng)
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
	command.PrintErrf("The docket command is %s; add its folder to PATH if you have no other copy.\n", eng.Paths.Binary())
	nameOutdated(command, eng)
	if config, _ := eng.Config(); config.ForwardTo != "" && len(config.ForwardRepos) == 0 { // The first release needed only the one.
		_, stopped := forward.Status(command.Context(), eng)
		command.PrintErrln(stopped)
	}
	return nil
}

func installBinary(command *cobra.Command, eng *engine.Engine) (changed bool, _ error) {
	files, err := ownBinary(eng)
	if err != nil {
		return false, err
	}
	files[version.File(eng.Paths.Binary())] = []byte(version.Find(command.Context()) + "\n")
	return settings.Installer{Paths: eng.Paths, Tell: teller(command)}.Sync(filepath.Dir(eng.Paths.Binary()), files)
}

func nameOutdated(command *cobra.Command, eng *engine.Engine) {
	remedies := map[string]string{"sidecar": "type /reload in its Pi", "mcp": "start its agent again"}
	for _, p := range running.Outdated(eng.Paths) {
		command.PrintErrf("Process %d (docket %s, in %s) still runs another version; %s.\n",
			p.ID, p.Command, domain.OneLine(p.Dir), cmp.Or(remedies[p.Command], "stop it and start it again"))
	}
}

func uninstallCommand(eng *engine.Engine) *cobra.Command {
	return &cobra.Command{
		Use:       "uninstall [pi|claude|codex]",
		Short:     "Take Docket out of one agent or of all, keeping the log",
		Example:   "  docket uninstall\n  docket uninstall codex",
		ValidArgs: agentNames,
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			all := setups(eng, teller(command))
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
			return settings.Installer{Paths: eng.Paths, Tell: teller(command)}.Remove(filepath.Dir(eng.Paths.Binary()))
		},
	}
}
