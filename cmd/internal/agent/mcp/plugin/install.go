package plugin

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/settings"
)

// Installation is the plugin for one agent, in its stable place.
type Installation struct {
	*Agent
	settings.Installer
	Commands []agent.Command
}

// folder is the marketplace that holds the plugin.
func (in Installation) folder() string { return filepath.Dir(in.loader(in.Paths.Sidecars())) }

// Exists reports whether the plugin has been installed and not removed.
func (in Installation) Exists() bool {
	_, err := os.Stat(in.loader(in.Paths.Sidecars()))
	return err == nil
}

// Current reports whether the installed files are exactly this binary's.
func (in Installation) Current() bool {
	return in.files().Current() && (in.Agent != Codex || in.rule().Present())
}

// Ready returns why the agent cannot be run, if it cannot.
func (in Installation) Ready(ctx context.Context) error {
	_, err := in.Run(ctx, "--version")
	return err
}

// Install writes the files and has the agent take them, and reports whether anything
// changed. The agent's own commands edit its settings, so the rest of those stay.
func (in Installation) Install(ctx context.Context) (changed bool, err error) {
	registered, err := in.Registered()
	if err != nil || registered && in.Current() {
		return false, err
	}
	if _, err = in.Sync(in.folder(), in.files()); err == nil && in.Agent == Codex {
		err = in.rule().Add()
	}
	if err != nil {
		return false, err
	}
	steps := [][]string{{"marketplace", "add", in.folder()}, {"add", id}}
	if in.Agent == Claude {
		steps = [][]string{steps[0], {"marketplace", "update", Name}, {"install", id}, {"update", id}}
	}
	for _, step := range steps {
		if _, err := in.Run(ctx, append([]string{"plugin"}, step...)...); err != nil {
			_ = os.Remove(in.marketplace()) // so that the next try does not take it for done
			return true, err
		}
	}
	return true, nil
}

// Uninstall takes the plugin out of the agent and deletes its files.
func (in Installation) Uninstall(ctx context.Context) error {
	if in.Present() {
		remove := map[*Agent]string{Claude: "uninstall", Codex: "remove"}[in.Agent]
		_, pluginErr := in.Run(ctx, "plugin", remove, id)
		_, marketErr := in.Run(ctx, "plugin", "marketplace", "remove", Name)
		// Either fails if the user has done it already.
		if registered, err := in.Registered(); registered || err != nil {
			return errors.Join(err, pluginErr, marketErr)
		}
	}
	if in.Agent == Codex {
		if err := in.rule().Remove(); err != nil {
			return err
		}
	}
	return in.Remove(in.folder())
}
