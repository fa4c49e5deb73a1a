package shim

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"docket/forge/local/gitcli"
	"docket/forge/local/locate"
)

// editorVariables outrank every other way of naming git's editor. Pi gives the
// agent and the user one environment, so they name a program that tells them apart.
var editorVariables = []string{"GIT_SEQUENCE_EDITOR", "GIT_EDITOR"}

// editorSources are where git looks for an editor, in order. The first two are
// only for the list of a rebase.
var editorSources = []string{"GIT_SEQUENCE_EDITOR", "sequence.editor", "GIT_EDITOR", "core.editor", "VISUAL", "EDITOR"}

// edit is git's editor. It is given the variable that named it, and the file.
func edit(folder string, args []string) int {
	if len(args) == 0 {
		return fail(2, fmt.Errorf("%s is for git to run", editorProgram))
	}
	sources, byUser := editorSources[max(0, slices.Index(editorSources, args[0])):], startedByUser()
	s, _ := ownSession(folder) // Without it, the user is taken to have no variables.
	Leave()
	editor := firstEditor(sources, s.commandsEditor)
	if byUser {
		editor = cmp.Or(firstEditor(sources, anyEditor), "vi")
	}
	if editor == "" {
		fmt.Fprintf(os.Stderr, "docket: no editor opens for the agent, so git's text is kept. To change it, set %s for this command.\n", args[0])
		return 0
	}
	return become("/bin/sh", append([]string{"sh", "-c", editor + ` "$@"`, editor}, args[1:]...))
}

func firstEditor(sources []string, read func(source string) string) string {
	for _, source := range sources {
		if editor := read(source); editor != "" {
			return editor
		}
	}
	return ""
}

func isSetting(source string) bool { return strings.Contains(source, ".") }

func anyEditor(source string) string {
	if isSetting(source) {
		return gitcli.Git{}.Setting(context.Background(), source)
	}
	return os.Getenv(source)
}

// commandsEditor leaves out one that the source has without the agent's doing.
func (s Session) commandsEditor(source string) string {
	editor, users := anyEditor(source), s.Env[source]
	if editor != "" && isSetting(source) {
		git := gitcli.Git{Env: append(os.Environ(), countVariable+"="+s.Env[countVariable], "GIT_CONFIG_PARAMETERS="+s.Env["GIT_CONFIG_PARAMETERS"])}
		if dir, _ := syscall.Getwd(); (locate.Disk{}).IsTemporary(dir) { // A test suite sets editors in its repositories.
			git.Dir = s.Dir
		}
		users = git.Setting(context.Background(), source)
	}
	if editor == users {
		return ""
	}
	return editor
}

// restoreEditors puts the user's own in the place of Docket's.
func restoreEditors() {
	for _, name := range editorVariables {
		if strings.Contains(os.Getenv(name), "/"+editorProgram) {
			var s Session
			decodeVariable(sessionVariable, &s)
			Variables{name: s.Env[name]}.export()
		}
	}
}
