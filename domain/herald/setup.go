package herald

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/domain"
)

// Hooks are tried before the yes only as long as they are the user's own. These
// rules say what belongs to them, and err on the side of too much.

// Setups remembers that an agent has changed the hooks: for its session, and for
// the clone if no commit would show the change.
var Setups = domain.Machine[HooksChanged, HooksChanged]{
	Kind:   "hooks",
	Events: domain.NewCatalog(HooksChanged{}),
	Decide: func(known, found HooksChanged) ([]domain.Event, error) {
		if (known.What == "") == (found.What == "") {
			return nil, nil
		}
		return []domain.Event{found}, nil
	},
	Apply: func(_ HooksChanged, event domain.Event) HooksChanged { return event.(HooksChanged) },
}

// HooksChanged says that a hook, or what configures one, changed while the agent worked.
type HooksChanged struct {
	// What is a file or a setting of git's. It is empty once the user has had the changed hooks run.
	What domain.Path `json:"what"`
}

// Type implements domain.Event.
func (HooksChanged) Type() string { return "herald.hooks_changed" }

func (e HooksChanged) String() string {
	if e.What == "" {
		return "the changed hooks have run with the user's approval"
	}
	return e.What.String() + " changed while the agent worked, so hooks now run only after a yes"
}

// ConfiguresHooks reports whether a file of a working tree, going by its name, is
// a hook, tells hooks and their tools what to do, or is part of an installed tool.
func ConfiguresHooks(file domain.Path) bool {
	folders := strings.Split(strings.ToLower(string(file)), "/")
	name, folders := folders[len(folders)-1], folders[:len(folders)-1]
	switch {
	case matches(name, ".gitignore", "*cache", "*.log", "*.tsbuildinfo"), slices.ContainsFunc(folders, isCache):
		return false
	case slices.ContainsFunc(folders, holdsTools):
		return true
	}
	return NamesPrograms(name) || matches(name, ".*.json", ".*.json?", ".*.y*ml", ".*.toml", ".*.cfg", ".*ignore", ".*-version", ".tool-versions",
		".editorconfig", ".gitattributes", ".clang-*", ".flake8", "*-lock.*", "*.lock", "*.lockb", ".pnp.*",
		"makefile", "gnumakefile", "*.mk", "justfile", "taskfile.y*ml", "rakefile", "gemfile", "mise.toml", "flake.nix",
		"pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "pytest.ini", "mypy.ini", "conftest.py", "noxfile.py", "sitecustomize.py", "ruff.toml",
		"cargo.toml", "build.rs", "rustfmt.toml", "go.mod", "go.work", "*.gradle", "*.gradle.kts", "pom.xml", "composer.json",
		"biome.json*", "deno.json*", "dprint.json*", "tsconfig*.json", "pnpm-workspace.yaml")
}

// NamesPrograms reports whether a file of this name can tell hooks to run another.
func NamesPrograms(name string) bool {
	return matches(strings.ToLower(name), ".*rc", ".*rc.*", "*.config.*", "package.json", "package.yaml",
		"*lefthook*.*", ".pre-commit-*", ".overcommit.yml", "*simple-git-hooks*")
}

func isCache(folder string) bool { return matches(folder, "*cache*", ".vite*", ".tmp") }

func holdsTools(folder string) bool {
	return matches(folder, ".git", ".husky", ".hooks", "*githooks", "*git-hooks", ".lefthook*", ".config", ".cargo", ".yarn", "node_modules", ".venv", "site-packages")
}

func matches(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // The patterns are constants.
		return matched
	})
}

// SettingBearsOnHooks reports whether one of git's settings could change what a hook does.
func SettingBearsOnHooks(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	return !slices.Contains([]string{"branch", "remote", "user", "submodule", "pull", "push", "fetch", "safe"}, section)
}

// Word is one in a script or a configuration, which may name a file.
type Word struct {
	Text string
	// Loaded says that the word before it runs or reads a file, as node and --config do.
	Loaded bool
	// First says that it begins a line.
	First bool
}

var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_./~@$:+-]+`) })

// Words cuts text of any language into what could be the names of files.
func Words(text string) (words []Word) {
	for line := range strings.Lines(text) {
		loaded := false
		for i, found := range word().FindAllString(line, -1) {
			words = append(words, Word{Text: found, Loaded: loaded, First: i == 0})
			loaded = loads(path.Base(found)) || loaded && (strings.ContainsAny(found[:1], "-$") || found == "dirname")
		}
	}
	return words
}

func loads(word string) bool {
	return matches(word, "sh", "bash", "zsh", "dash", ".", "source", "node", "tsx", "ts-node", "bun", "deno", "python*", "ruby", "perl", "php",
		"pwsh", "run", "exec", "require", "import", "from", "include", "extends", "plugins", "-c", "-f", "--config", "--rcfile", "--plugin")
}
