package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"docket/domain/command/classify"
	"docket/domain/command/shell"
)

// MaxInput bounds one call's JSON, in bytes.
const MaxInput = 32 << 20

// Call is a command that a tool is about to run.
type Call struct {
	Command string
	Dir     string
	Acts    []classify.Act
	// Session is set for a call of Claude Code's.
	Session string

	powerShell bool
}

// Tool classifies a call of any tool that takes a shell command, as text or
// as words: Pi's own, and those of extensions and MCP servers.
func Tool(tool string, input json.RawMessage, dir string) (call Call, isShell bool) {
	var fields map[string]json.RawMessage // A struct would match "Command" too.
	if json.Unmarshal(input, &fields) != nil {
		return call, false
	}
	call = Call{Dir: dir}
	if cwd, ok := field[string](fields, "cwd", "workdir"); ok {
		call.Dir = cwd
		if !filepath.IsAbs(cwd) {
			call.Dir = filepath.Join(dir, cwd)
		}
	}
	classifier := Classifier(call.Dir)
	if words, ok := field[[]string](fields, "command", "cmd"); ok {
		call.Command, call.Acts = shell.Quote(words), classifier.Args(words)
		return call, true
	}
	call.Command, isShell = field[string](fields, "command", "cmd")
	if !isShell {
		return call, false
	}
	if words, ok := field[[]string](fields, "args"); ok {
		call.Command += " " + shell.Quote(words)
	}
	call.powerShell = strings.Contains(strings.ToLower(tool), "powershell")
	if call.powerShell {
		call.Acts = classifier.PowerShell(call.Command)
	} else {
		call.Acts = classifier.Bash(call.Command)
	}
	return call, true
}

// field returns the first of the named fields that is a T.
func field[T any](fields map[string]json.RawMessage, names ...string) (value T, ok bool) {
	for _, name := range names {
		if raw, present := fields[name]; present && string(raw) != "null" && json.Unmarshal(raw, &value) == nil {
			return value, true
		}
	}
	return value, false
}

// ClaudeEvent is the hook of Claude Code's that comes before a tool runs.
const ClaudeEvent = "PreToolUse"

// Claude classifies the input of a Claude Code hook.
func Claude(in io.Reader) (Call, error) {
	var hook struct {
		Event   string          `json:"hook_event_name"`
		Session string          `json:"session_id"`
		Dir     string          `json:"cwd"`
		Tool    string          `json:"tool_name"`
		Input   json.RawMessage `json:"tool_input"`
	}
	if err := json.NewDecoder(io.LimitReader(WithoutBOM(in), MaxInput)).Decode(&hook); err != nil {
		return Call{}, fmt.Errorf("the input is not a hook's JSON of at most 32 MiB (%w); see `docket hook --help`", err)
	}
	if cmp.Or(hook.Event, ClaudeEvent) != ClaudeEvent {
		return Call{}, nil
	}
	if hook.Dir == "" {
		hook.Dir, _ = os.Getwd() // Without a folder only aliases go unresolved, and those ask.
	}
	call, _ := Tool(hook.Tool, hook.Input, hook.Dir)
	call.Session = hook.Session
	return call, nil
}

// WithoutBOM honours a byte-order mark.
func WithoutBOM(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop))
}
