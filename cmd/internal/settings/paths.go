// Package settings finds Docket's files and reads what the user has configured.
package settings

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Paths are the places that Docket uses. None need exist yet.
type Paths struct {
	// Data holds the log and the installed files.
	Data string
	// Config is config.toml.
	Config string
	// Agent is Pi's agent directory.
	Agent string
}

// Locate works the places out from the environment.
func Locate() (Paths, error) {
	home, err := os.UserHomeDir()
	own := os.Getenv("DOCKET_HOME")
	if err != nil && own == "" {
		return Paths{}, fmt.Errorf("find Docket's folder: %w; set HOME or DOCKET_HOME", err)
	}
	resolve := func(path string) string {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(home, rest)
		}
		absolute, _ := filepath.Abs(path)
		return cmp.Or(absolute, path)
	}
	folder := func(variable, fallback string) string {
		return resolve(cmp.Or(own, filepath.Join(cmp.Or(os.Getenv(variable), fallback), "docket")))
	}
	return Paths{
		Data:   folder("XDG_DATA_HOME", "~/.local/share"),
		Config: filepath.Join(folder("XDG_CONFIG_HOME", "~/.config"), "config.toml"),
		Agent:  resolve(cmp.Or(os.Getenv("PI_CODING_AGENT_DIR"), "~/.pi/agent")),
	}, nil
}

// Database is the log's file.
func (p Paths) Database() string { return filepath.Join(p.Data, "docket.db") }

// Diagnostics is the diagnostic log's file.
func (p Paths) Diagnostics() string { return filepath.Join(p.Data, "diagnostics.log") }

// Locks is the folder of the files that live processes hold.
func (p Paths) Locks() string { return filepath.Join(p.Data, "locks") }

// Journal is the folder of the journal's store.
func (p Paths) Journal() string { return filepath.Join(p.Data, "journal") }

// Shims holds a folder of shims for each session.
func (p Paths) Shims() string { return filepath.Join(p.Data, "shims") }

// Commands holds a note of each allowed command that may be making a commit.
func (p Paths) Commands() string { return filepath.Join(p.Data, "commands") }

// Binary is the installed copy of Docket.
func (p Paths) Binary() string { return filepath.Join(p.Data, "bin", "docket") }

// Extension is the folder that Pi loads.
func (p Paths) Extension() string { return filepath.Join(p.Data, "pi-docket") }

// Sidecars is where the hooks of Claude Code and Codex find their session's sidecar.
// Their plugins are beside it.
func (p Paths) Sidecars() string { return filepath.Join(p.Data, "agents", "sidecars") }

// Canonical returns a path without symbolic links, as far as it exists.
func Canonical(path string) string {
	if !filepath.IsAbs(path) {
		return path
	} else if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Join(Canonical(filepath.Dir(filepath.Clean(path))), filepath.Base(path))
}
