package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"docket/cmd/internal/settings"
	"docket/forge/local/locate"
)

// claudeSettings is what Docket reads of one of Claude Code's files.
type claudeSettings struct {
	path  string
	Hooks map[string][]struct {
		Matcher string
		Hooks   []struct{ Command string }
	}
	EnabledPlugins                         map[string]any
	DisableAllHooks, AllowManagedHooksOnly bool
	Sandbox                                struct{ Enabled bool }
}

func readClaude(path string) (claudeSettings, error) {
	file, err := settings.ReadJSON(path)
	read := claudeSettings{path: path}
	_ = json.Unmarshal(encode(file.Fields), &read) // Claude Code passes over a field of the wrong type too.
	return read, err
}

func userSettings() string { return filepath.Join(Claude.home(), "settings.json") }

// claudeFiles returns the settings that count in a folder, the strongest last.
func claudeFiles(dir string) (files []claudeSettings, problems error) {
	paths := []string{userSettings()}
	dir, _ = filepath.Abs(dir) // It then names no file.
	top, _ := locate.Disk{}.Repository(dir)
	for _, project := range []string{top, dir} {
		if path := filepath.Join(project, ".claude", "settings.json"); project != "" && path != paths[0] && (len(paths) == 1 || top != dir) {
			paths = append(paths, path, filepath.Join(project, ".claude", "settings.local.json"))
		}
	}
	for _, path := range append(paths, "/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json") {
		file, err := readClaude(path)
		files, problems = append(files, file), errors.Join(problems, err)
	}
	return files, problems
}

// ClaudeSandboxes reports whether Claude Code's settings may confine the commands of a session in dir.
func ClaudeSandboxes(dir string) bool {
	files, err := claudeFiles(dir)
	for _, file := range files {
		if file.Sandbox.Enabled {
			return true
		}
	}
	return err != nil
}

// handWritten reports whether Claude Code's settings for dir run `docket hook claude`.
func handWritten(dir string) bool {
	files, _ := claudeFiles(dir) // Claude Code cannot read a broken one either.
	for _, file := range files {
		if strings.Contains(string(encode(file.Hooks["PreToolUse"])), "hook claude") {
			return true
		}
	}
	return false
}

// claudeProblems returns what keeps the hooks from running, or would answer for the user.
func claudeProblems(dir string, withPlugin bool) (problems []string) {
	files, err := claudeFiles(dir)
	if err != nil {
		problems = append(problems, err.Error()+"; fix it")
	}
	for _, file := range append(files, pluginHooks(files)...) {
		if file.DisableAllHooks || file.AllowManagedHooksOnly {
			problems = append(problems, file.path+" turns Docket's hooks off; remove disableAllHooks or allowManagedHooksOnly there")
		}
		if withPlugin && file.EnabledPlugins[id] == false {
			problems = append(problems, file.path+" disables the plugin; enable it under /plugin")
		}
		// The plugin asks in a dialog of its own, and the hook alone through Claude Code's.
		event, subject := "PermissionRequest", "Bash"
		if withPlugin {
			event, subject = "Elicitation", "plugin:"+Name+":"+Name
		}
		if file.hooks(event, subject) || withPlugin && file.hooks("ElicitationResult", subject) {
			problems = append(problems, fmt.Sprintf("a hook for %s in %s can answer for you; remove it, or give it a matcher that leaves out %s", event, file.path, subject))
		}
	}
	return problems
}

// hooks reports whether the file has a hook that an event about the subject runs.
func (s claudeSettings) hooks(event, subject string) bool {
	for _, group := range s.Hooks[event] {
		if matches, err := regexp.MatchString(group.Matcher, subject); (matches || err != nil) && len(group.Hooks) > 0 {
			return true
		}
	}
	return false
}

// pluginHooks returns the hooks of the other plugins that are enabled.
func pluginHooks(files []claudeSettings) (hooks []claudeSettings) {
	var installed struct {
		Plugins map[string][]struct{ InstallPath string }
	}
	text, _ := os.ReadFile(filepath.Join(Claude.home(), "plugins", "installed_plugins.json"))
	_ = json.Unmarshal(text, &installed) // Without it there are none.
	for _, file := range files {
		for name, enabled := range file.EnabledPlugins {
			if copies := installed.Plugins[name]; enabled != false && name != id && len(copies) > 0 {
				found, _ := readClaude(filepath.Join(copies[0].InstallPath, "hooks", "hooks.json")) // A broken one does not run.
				hooks = append(hooks, found)
			}
		}
	}
	return hooks
}
