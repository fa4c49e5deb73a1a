// Package cliconfig finds the settings of gh and glab where those programs do.
// The shims import it, so it must stay light.
//
// No path that it returns is relative, which a repository could supply. One that
// cannot be worked out is "".
package cliconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

// Env returns the value of an environment variable.
type Env func(name string) string

// Gh returns the path of one of gh's files.
func (env Env) Gh(file string) string {
	return within(cmp.Or(env("GH_CONFIG_DIR"), within(cmp.Or(env("XDG_CONFIG_HOME"), env.home(".config")), "gh")), file)
}

// GlabAliases returns the path of glab's aliases.
func (env Env) GlabAliases() string { return within(env.glabFolder(), "aliases.yml") }

// GlabConfig returns the path of glab's config.yml. A user who has none, and has
// named no folder for it, gets the system's.
func (env Env) GlabConfig() string {
	own := within(env.glabFolder(), "config.yml")
	if exists(own) || env("GLAB_CONFIG_DIR") != "" {
		return own
	}
	for _, folder := range filepath.SplitList(cmp.Or(env("XDG_CONFIG_DIRS"), "/etc/xdg")) {
		if shared := within(folder, "glab-cli/config.yml"); exists(shared) {
			return shared
		}
	}
	return own
}

// glabFolder prefers ~/.config to XDG_CONFIG_HOME if it has a config.yml, as glab does.
func (env Env) glabFolder() string {
	if folder := env("GLAB_CONFIG_DIR"); folder != "" {
		return folder
	}
	usual := env.home(".config")
	if exists(within(usual, "glab-cli/config.yml")) {
		return within(usual, "glab-cli")
	}
	if runtime.GOOS == "darwin" {
		usual = env.home("Library/Application Support")
	}
	return within(cmp.Or(within(env("XDG_CONFIG_HOME"), "."), usual), "glab-cli")
}

func (env Env) home(path string) string { return within(env("HOME"), path) }

func within(folder, path string) string {
	if !filepath.IsAbs(folder) {
		return ""
	}
	return filepath.Join(folder, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
