package pi

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"docket/cmd/internal/settings"
	"docket/domain"
)

// replaced names the extensions whose tools, commands and flags Docket also
// registers, as their packages, folders or files are called. Another copy of
// Docket clashes in the same way.
var replaced = []string{
	"pi-git-integration", "pi-git-safeguard", "git-safeguard", "pi-merge-watcher",
	"pi-pr-flow", "pi-git-delegate", "pi-docket",
}

// source is an extension that Pi will load.
type source struct {
	// spec is how the settings spell it.
	spec string
	// path is where it is, if it is local.
	path string
	// removal is how to get rid of it.
	removal string
}

// Registered reports whether Pi's settings list this installation.
func (in Installation) Registered() (bool, error) {
	sources, err := sourcesIn(in.Paths.UserSettings(), "")
	return slices.ContainsFunc(sources, in.is), err
}

func (in Installation) is(s source) bool { return s.path == in.Paths.Extension() }

// Conflicts refuses if Pi loads an extension that Docket replaces, whether for
// the user or for the project in projectDir.
func (in Installation) Conflicts(projectDir string) error {
	sources, err := sourcesIn(in.Paths.UserSettings(), "")
	if err != nil {
		return err
	}
	local, _ := sourcesIn(settings.ProjectSettings(projectDir), "-l ") // Pi ignores a broken project file too
	var removals []string
	for _, s := range append(sources, local...) {
		if !in.is(s) && slices.Contains(replaced, s.name()) {
			removals = append(removals, "  "+domain.OneLine(s.removal))
		}
	}
	if len(removals) > 0 {
		return domain.Refuse("replaced-extension",
			"Docket replaces an extension that is still installed, and Pi cannot start with both. Remove it first:\n%s", strings.Join(removals, "\n"))
	}
	return nil
}

// sourcesIn lists the extensions of a settings file and of the folder beside it.
func sourcesIn(path, scope string) ([]source, error) {
	file, err := settings.ReadJSON(path)
	if err != nil {
		return nil, fmt.Errorf("%w; fix it, then try again", err)
	}
	var sources []source
	for _, spec := range specs(file.Fields["packages"]) {
		s := locate(spec, path)
		s.removal = "pi remove " + scope + quote(spec)
		if s.path != "" {
			s.removal = "pi remove " + scope + quote(s.path)
		}
		sources = append(sources, s)
	}
	for _, spec := range specs(file.Fields["extensions"]) {
		s := locate(spec, path)
		s.removal = fmt.Sprintf("delete %q from \"extensions\" in %s", spec, path)
		sources = append(sources, s)
	}
	folder := filepath.Join(filepath.Dir(path), "extensions")
	entries, _ := os.ReadDir(folder) // most people have none
	for _, entry := range entries {
		found := filepath.Join(folder, entry.Name())
		sources = append(sources, source{found, found, "move " + quote(found) + " out of that folder"})
	}
	return sources, nil
}

// specs reads a list whose items are a source, or an object with one.
func specs(list json.RawMessage) (found []string) {
	var items []any
	_ = json.Unmarshal(list, &items) // Pi loads nothing from what is not a list
	for _, item := range items {
		if object, ok := item.(map[string]any); ok {
			item = object["source"]
		}
		if spec, ok := item.(string); ok {
			found = append(found, spec)
		}
	}
	return found
}

func locate(spec, settingsFile string) source {
	home, _ := os.UserHomeDir()
	switch {
	case filepath.IsAbs(spec):
		return source{spec: spec, path: filepath.Clean(spec)}
	case strings.HasPrefix(spec, "~/"):
		return source{spec: spec, path: filepath.Join(home, spec[2:])}
	case strings.Contains(spec, ":"):
		return source{spec: spec}
	}
	return source{spec: spec, path: filepath.Join(filepath.Dir(settingsFile), spec)}
}

// name returns the package's name without its scope, version or file ending.
func (s source) name() string {
	name := s.spec
	if s.path != "" {
		manifest, _ := settings.ReadJSON(filepath.Join(s.path, "package.json"))
		_ = json.Unmarshal(manifest.Fields["name"], &name) // without one, the folder's name stands
	}
	name = strings.TrimRight(name, "/")
	name = name[strings.LastIndexAny(name, "/:")+1:]
	if end := strings.IndexAny(name, "@#."); end > 0 {
		name = name[:end]
	}
	return strings.ToLower(name)
}

func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // fails only for NUL, which no name holds
	return quoted
}
