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
	"docket/domain/command/footprint"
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

	// words is the command, if it came as such.
	words      []string
	powerShell bool
}

// Inspector classifies commands.
type Inspector struct {
	// TooLarge is as for classify.Classifier. What it takes is too slow to start for a hook.
	TooLarge func(footprint.Patterns) string
}

// Classifier returns one for commands that start in dir.
func (in Inspector) Classifier(dir string) classify.Classifier {
	classifier := Classifier(dir)
	classifier.TooLarge, classifier.ReadScript = in.TooLarge, readScript
	return classifier
}

// Tool is that of the zero Inspector.
func Tool(tool string, input json.RawMessage, dir string) (call Call, isShell bool) {
	return Inspector{}.Tool(tool, input, dir)
}

// Tool classifies a call of any tool that takes a shell command, as text or
// as words: Pi's own, and those of extensions and MCP servers.
func (in Inspector) Tool(tool string, input json.RawMessage, dir string) (call Call, isShell bool) {
	call, isShell = commandIn(tool, fieldsOf(input), dir)
	switch classifier := in.Classifier(call.Dir); {
	case !isShell:
	case call.words != nil:
		call.Acts = classifier.Args(call.words)
	case call.powerShell:
		call.Acts = classifier.PowerShell(call.Command)
	default:
		call.Acts = classifier.Bash(call.Command)
	}
	return call, isShell
}

// fieldsOf returns a map, because a struct would match "Command" too.
func fieldsOf(input json.RawMessage) (fields map[string]json.RawMessage) {
	_ = json.Unmarshal(input, &fields) // Other input has none.
	return fields
}

// commandIn returns a call without its acts.
func commandIn(tool string, fields map[string]json.RawMessage, dir string) (call Call, isShell bool) {
	call = Call{Dir: dir}
	if cwd, ok := field[string](fields, "cwd", "workdir"); ok {
		call.Dir = cwd
		if !filepath.IsAbs(cwd) {
			call.Dir = filepath.Join(dir, cwd)
		}
	}
	if words, ok := field[[]string](fields, "command", "cmd"); ok {
		call.Command, call.words = shell.Quote(words), words
		return call, true
	}
	call.Command, isShell = field[string](fields, "command", "cmd")
	if words, ok := field[[]string](fields, "args"); ok && isShell {
		call.Command += " " + shell.Quote(words)
	}
	call.powerShell = strings.Contains(strings.ToLower(tool), "powershell")
	return call, isShell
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
