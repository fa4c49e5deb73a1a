package journal

import (
	"slices"
	"strings"

	"docket/domain/command/argv"
)

// Folder is what a folder without tracked files is for.
type Folder uint8

// The kinds of folder.
const (
	// Work may hold anything.
	Work Folder = iota
	// Output is likely what a build left. It is saved last, and losing it asks nothing.
	Output
	// Installed bears the mark of the tool that filled it, and can fill it again.
	// The journal does not look inside.
	Installed
)

// IsMarker reports whether a file's name is one that a tool leaves in a folder of its own.
func IsMarker(name string) bool {
	switch name {
	case "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".rustc_info.json",
		".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", "Manifest.lock":
		return true
	}
	return false
}

// builders names, for each usual name of a folder, the files beside it that show a
// project whose tools fill it.
func builders(folder string) string {
	const script = "package.json tsconfig.json deno.json pyproject.toml setup.py "
	switch folder {
	case "node_modules", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache":
		return script
	case "dist", "build", "out", "coverage", "htmlcov", ".cache", ".tox":
		return script + "CMakeLists.txt meson.build Makefile build.gradle build.gradle.kts go.mod pubspec.yaml"
	case "target", ".gradle":
		return "Cargo.toml pom.xml build.sbt build.gradle build.gradle.kts"
	case "vendor":
		return "go.mod composer.json Gemfile"
	case "_build", "deps":
		return "mix.exs dune-project rebar.config"
	}
	return ""
}

// Clues are what can be seen of a folder that holds no tracked file.
type Clues struct {
	Name string
	// Marked is set if it holds a file for which IsMarker is true.
	Marked, Ignored bool
	// Beside reports whether the folder around it has a file of that name.
	Beside func(name string) bool
}

// Kind judges by evidence. A name alone makes no folder Installed.
func (c Clues) Kind() Folder {
	files := builders(c.Name)
	built := files != "" && slices.ContainsFunc(strings.Fields(files), c.Beside)
	switch {
	case c.Marked, c.Name == "__pycache__", c.Name == "node_modules" && built:
		return Installed
	case built, argv.In(c.Name, "node_modules dist"), c.Ignored && (files != "" || argv.In(c.Name, "bin obj tmp .terraform")):
		return Output
	}
	return Work
}
