// Package pi holds the extension that connects Pi to a sidecar, and installs it.
package pi

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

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
	Paths settings.Paths
	// Executable is the binary to copy.
	Executable string
	Manifest   sidecar.Manifest
}

// files returns the content of each installed file by its path.
func (in Installation) files() (map[string][]byte, error) {
	binary, err := os.ReadFile(in.Executable)
	if err != nil {
		return nil, err
	}
	manifest, err := json.Marshal(struct {
		Binary string `json:"binary"`
		sidecar.Manifest
	}{in.Paths.Binary(), in.Manifest})
	if err != nil {
		return nil, err
	}
	dir := in.Paths.Extension()
	files := map[string][]byte{
		in.Paths.Binary():                  binary,
		filepath.Join(dir, manifestName):   manifest,
		filepath.Join(dir, "package.json"): []byte(packageJSON),
	}
	entries, _ := sources.ReadDir("extension") // embedded files cannot be missing
	for _, entry := range entries {
		files[filepath.Join(dir, entry.Name())], _ = sources.ReadFile("extension/" + entry.Name())
	}
	return files, nil
}

// outdated returns the files that are missing or are not this binary's.
func (in Installation) outdated() (map[string][]byte, error) {
	files, err := in.files()
	maps.DeleteFunc(files, func(path string, content []byte) bool {
		present, err := os.ReadFile(path)
		return err == nil && bytes.Equal(present, content)
	})
	return files, err
}

// Current reports whether the installed files are exactly this binary's.
func (in Installation) Current() (bool, error) {
	files, err := in.outdated()
	return len(files) == 0, err
}

// Write brings the files up to date and reports whether any changed.
func (in Installation) Write() (changed bool, err error) {
	files, err := in.outdated()
	if err != nil {
		return false, err
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		mode := os.FileMode(0o600)
		if path == in.Paths.Binary() {
			mode = 0o700
		}
		// Running sidecars keep the binary that they started from.
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), settings.ReplaceFile(path, files[path], mode)); err != nil {
			return false, err
		}
	}
	return len(files) > 0, nil
}
