package mcp

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"docket/cmd/internal/inspect"
	"docket/cmd/internal/settings"
	"docket/cmd/internal/shim"
	"docket/domain/command/footprint"
	"docket/domain/command/shell"
)

// shellEnv is the file that each of the agent's shells reads first. It outlasts the
// sidecar, so that the shims then refuse writes.
type shellEnv struct {
	file, session string
	variables     map[string]string
	// gateCommand is run first while the state is gated.
	gateCommand string
	// saved says that the file has the variables, for that state.
	saved bool
	state shellState
}

type shellState struct {
	// agentWorks marks commands as the agent's. Those that the user types after ! read the same file.
	agentWorks bool
	gated      bool
}

func (s *session) SetEnv(variables map[string]string) {
	s.changes(func() {
		if s.shell.variables == nil {
			s.shell.variables = map[string]string{}
		}
		maps.Copy(s.shell.variables, variables)
		s.shell.saved = false
	})
}

func (e *shellEnv) save(state shellState) error {
	if e.saved && e.state == state || e.variables == nil {
		return nil
	}
	e.saved, e.state = true, state
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(e.variables)) {
		parts := strings.Split(e.variables[name], "$"+name)
		for i, part := range parts {
			parts[i] = shell.Quote([]string{part})
		}
		script.WriteString("export " + name + "=" + strings.Join(parts, `"$`+name+`"`) + "\n")
	}
	if state.gated {
		script.WriteString(e.gateCommand)
	}
	if state.agentWorks {
		script.WriteString("export " + shim.AgentVariable + "=" + shell.Quote([]string{e.session}) + "\n")
	}
	return settings.ReplaceFile(e.file, []byte(script.String()), 0o600)
}

var patchCommand = regexp.MustCompile(`(?s)^\s*(cd [^\n]+ && )?apply_?patch <<[^\n]+\n\*\*\* Begin Patch\n.*\*\*\* End Patch\n\w+\s*$`)

// isPatch reports whether Codex applies a command itself, which it would not with a prefix.
func isPatch(command string) bool {
	return patchCommand.MatchString(command) && strings.Count(command, "\n*** End Patch\n") == 1
}

// withShims has a command read the file, in an agent that has no other way. The
// "allow" that must go with the change lifts neither Codex's sandbox nor its questions.
func withShims(d *dialect, e *event, folder string) output {
	if !d.prefixed || e.Tool != "Bash" || isPatch(e.text("command")) || inspect.Use("bash", e.RawInput, e.Dir, e.getenv("HOME")).Reach == footprint.Nothing {
		return output{}
	}
	return output{Specific: specific{Event: e.Name, Permission: "allow", Input: shellInput{d.Prefix(folder) + e.text("command")}}}
}

// inherit gives the process the variables that hooks and commands have. Codex starts a
// server with only a few, and git needs the user's logins, keys and tools.
func inherit(env []string) {
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		if _, set := os.LookupEnv(name); !set {
			_ = os.Setenv(name, value) // It was a variable a moment ago.
		}
	}
	shim.Leave()
}
