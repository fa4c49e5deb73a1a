package mcp

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"docket/cmd/internal/shim"
)

// transcript is the agent's own record of a session. It is read only for what no hook
// says, and nothing in it can approve.
type transcript struct {
	path string
	// seen is how much of it has been looked at.
	seen int64
}

// mostRead bounds one look at a transcript, in bytes.
const mostRead = 256 << 10

// skip passes over what has been written so far.
func (t *transcript) skip() {
	if info, err := os.Stat(t.path); err == nil {
		t.seen = info.Size()
	}
}

// news returns the whole lines that have been added, the newest first.
func (t *transcript) news() [][]byte {
	file, err := os.Open(t.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	from := min(size, max(t.seen, size-mostRead))
	text, _ := io.ReadAll(io.NewSectionReader(file, from, size-from))
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	t.seen = from + int64(len(text))
	lines := bytes.Split(text, []byte("\n"))
	slices.Reverse(lines)
	return lines
}

// endsInEscape reports whether the last message in Claude Code is its note of an Esc.
func (t *transcript) endsInEscape() bool {
	for _, line := range t.news() {
		var entry struct {
			Type    string
			Message struct{ Content []struct{ Text string } }
		}
		_ = json.Unmarshal(line, &entry) // A prompt's content is text, and no such note.
		if content := entry.Message.Content; entry.Type == "user" || entry.Type == "assistant" {
			return entry.Type == "user" && len(content) == 1 && strings.HasPrefix(content[0].Text, "[Request interrupted by user")
		}
	}
	return false
}

// commandFailed finds the exit status that Codex leaves out of its hooks.
func commandFailed(e *event) bool {
	if e.Tool != "Bash" {
		return false
	}
	for _, line := range (&transcript{path: e.Transcript}).news() {
		var entry struct {
			Payload struct{ Item struct{ ID, Status string } }
		}
		if bytes.Contains(line, []byte(e.CallID)) && json.Unmarshal(line, &entry) == nil && entry.Payload.Item.ID == e.CallID {
			return entry.Payload.Item.Status == "failed" || strings.Contains(e.printed(), shim.Confined)
		}
	}
	return strings.Contains(e.printed(), shim.Confined)
}

// startedInTerminal is false under codex exec, which says so with each turn that it starts.
func startedInTerminal(e *event) bool {
	for _, line := range (&transcript{path: e.Transcript}).news() {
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
