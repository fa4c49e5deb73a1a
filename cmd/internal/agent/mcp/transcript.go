package mcp

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"

	"docket/cmd/internal/shim"
)

// Codex's transcript is read only for what its hooks leave out. Nothing in it can approve.

// mostRead bounds one look at it, in bytes.
const mostRead = 256 << 10

// latest returns the last lines of the transcript, the newest first.
func (e *event) latest() [][]byte {
	file, err := os.Open(e.Transcript)
	if err != nil {
		return nil
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	text, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-mostRead), mostRead))
	lines := bytes.Split(text, []byte("\n"))
	slices.Reverse(lines)
	return lines
}

// commandFailed also counts a command of which the sandbox stopped a part.
func commandFailed(e *event) bool {
	if e.Tool != "Bash" {
		return false
	} else if bytes.Contains(e.Response, []byte(shim.Confined)) {
		return true
	}
	for _, line := range e.latest() {
		var entry struct {
			Payload struct{ Item struct{ ID, Status string } }
		}
		if bytes.Contains(line, []byte(e.CallID)) && json.Unmarshal(line, &entry) == nil && entry.Payload.Item.ID == e.CallID {
			return entry.Payload.Item.Status == "failed"
		}
	}
	return false
}

// startedInTerminal is false under codex exec, which says so with each turn that it starts.
func startedInTerminal(e *event) bool {
	for _, line := range e.latest() {
		var entry struct {
			Payload struct {
				Turn struct {
					Trigger string `json:"turn_trigger"`
				} `json:"turn_attribution"`
			}
		}
		if json.Unmarshal(line, &entry) == nil && entry.Payload.Turn.Trigger != "" {
			return entry.Payload.Turn.Trigger != "exec"
		}
	}
	return e.Transcript != ""
}
