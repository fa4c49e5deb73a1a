package mcp

import (
	"encoding/json"
	"testing"
)

// No hook sees what Codex's model types into a command that is running.
func TestWhatCanBeTypedIntoGetsTheShims(t *testing.T) {
	for _, command := range []string{"bash", "sh -i", "bash -l", "exec zsh", "env bash -s", "cat | sh", "python3", "xargs git", `while read -r line; do $line; done`, ". /dev/stdin"} {
		input, _ := json.Marshal(map[string]any{"cwd": t.TempDir(), "tool_name": "Bash", "tool_input": map[string]string{"command": command}})
		if e, err := readEvent(input); err != nil || withShims(codex, e, "sessions") == (output{}) {
			t.Errorf("%q runs without the shims (%v)", command, err)
		}
	}
}
