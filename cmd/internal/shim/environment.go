package shim

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain/command/classify"
	"docket/domain/command/shell"
)

// UsersVariables returns what Session.Env is to hold.
func UsersVariables(getenv func(string) string) Variables {
	own := Variables{}
	for _, name := range slices.Concat(classify.Variables(), editorVariables, []string{"VISUAL", "EDITOR"}) {
		if value := getenv(name); value != "" {
			own[name] = value
		}
	}
	return own
}

// Enter returns what an agent's environment needs on top of getenv's, so that its
// commands are guarded. In a value, the variable's own name stands for what it had.
func (s Session) Enter(getenv func(string) string) Variables {
	v := Variables{Marker: s.Folders[0], sessionVariable: encode(s), withinVariable: "", "PATH": strings.Join(s.Folders, ":") + ":$PATH"}
	if getenv(startupVariable) == "" { // The user's own comes first.
		v[startupVariable] = startupValue
	}
	if s.Mirror != "" {
		v[execPathVariable], v[realExecPathVariable] = s.Mirror, getenv(execPathVariable)
	}
	for _, name := range editorVariables {
		v[name] = shell.Quote([]string{filepath.Join(s.Folders[0], editorProgram), name})
	}
	v.addSettings(getenv, s.hooks(referenceTransaction, preRebase, prePush))
	return v
}

// Leave undoes Enter in this process, so that nothing which it runs, such as the
// git behind docket undo, is asked about.
func Leave() {
	leaveGuard()
	restoreEditors()
}

// leaveGuard keeps the agent's editor.
func leaveGuard() {
	v := Variables{withinVariable: "", realExecPathVariable: ""}
	if path := filepath.SplitList(os.Getenv("PATH")); slices.ContainsFunc(path, isShims) {
		v["PATH"] = strings.Join(withoutShims(path), ":")
	}
	if isMirror(os.Getenv(execPathVariable)) {
		v[execPathVariable] = os.Getenv(realExecPathVariable)
	}
	if os.Getenv(startupVariable) == startupValue {
		v[startupVariable] = ""
	}
	v.export()
	dropOwnSettings()
}

// startedByUser tells the user's own commands, such as those typed after !, from the agent's.
func startedByUser() bool {
	_, marked := os.LookupEnv(Marker)
	return marked && !startedByAgent()
}

func startedByAgent() bool {
	return os.Getenv(withinVariable) != "" || slices.ContainsFunc(AgentVariables, func(name string) bool {
		_, set := os.LookupEnv(name)
		return set
	})
}

func encode(value any) string {
	text, _ := json.Marshal(value) // It is given only strings, numbers and truth values.
	return string(text)
}

// decodeVariable reports whether the variable holds JSON.
func decodeVariable(name string, into any) bool {
	text := os.Getenv(name)
	return text != "" && json.Unmarshal([]byte(text), into) == nil
}
