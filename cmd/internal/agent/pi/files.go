// Package pi holds the extension that connects Pi to a sidecar, and installs it.
package pi

import (
	"embed"
	"encoding/json"
	"path/filepath"

	"docket/cmd/internal/agent/pi/sidecar"
	"docket/cmd/internal/settings"
)

//go:embed extension/*.ts
var sources embed.FS

const (
	manifestName = "docket.json"
	packageJSON  = `{"name": "pi-docket", "private": true, "type": "module", "pi": {"extensions": ["./index.ts"]}}` + "\n"
)

// Installation is Docket's files in their stable place.
type Installation struct {
	settings.Installer
	Manifest sidecar.Manifest
}

func (in Installation) files() settings.Files {
	manifest, _ := json.Marshal(struct {
		Binary string `json:"binary"`
		sidecar.Manifest
	}{in.Paths.Binary(), in.Manifest}) // A test has every schema encoded.
	dir := in.Paths.Extension()
	files := settings.Files{
		filepath.Join(dir, manifestName):   manifest,
		filepath.Join(dir, "package.json"): []byte(packageJSON),
	}
	entries, _ := sources.ReadDir("extension") // embedded files cannot be missing
	for _, entry := range entries {
		files[filepath.Join(dir, entry.Name())], _ = sources.ReadFile("extension/" + entry.Name())
	}
	return files
}

// Current reports whether the installed files are exactly this binary's.
func (in Installation) Current() bool { return in.files().Current() }

// Write brings the files up to date and reports whether any changed.
func (in Installation) Write() (changed bool, err error) {
	return in.Sync(in.Paths.Extension(), in.files())
}
