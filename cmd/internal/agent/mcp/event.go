package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain/command/argv"
)

// event is what a hook gets from either agent.
type event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Dir        string `json:"cwd"`
	Transcript string `json:"transcript_path"`
	Model      string `json:"model"`
	Mode       string `json:"permission_mode"`
	// Subagent is set for what one does.
	Subagent string `json:"agent_id"`
	Source   string `json:"source"`

	Prompt   string `json:"prompt"`
	PromptID string `json:"prompt_id"`
	TurnID   string `json:"turn_id"`

	Tool     string                     `json:"tool_name"`
	Input    map[string]json.RawMessage `json:"-"`
	RawInput json.RawMessage            `json:"tool_input"`
	CallID   string                     `json:"tool_use_id"`
	Response json.RawMessage            `json:"tool_response"`
	// Parent is a command that Codex has turned into this patch, and will say no more of.
	Parent string `json:"parent_tool_use_id"`
	// Rehearsal marks a call that Codex only reviews, and never runs.
	Rehearsal bool `json:"review_only"`
	Batch     []struct {
		CallID string `json:"tool_use_id"`
	} `json:"tool_calls"`

	// Server and Content are those of a dialog that the user has answered.
	Server  string         `json:"mcp_server_name"`
	Content map[string]any `json:"content"`

	env []string
}

func readEvent(text []byte) (*event, error) {
	var e event
	if err := json.Unmarshal(text, &e); err != nil {
		return nil, fmt.Errorf("the input is not a hook's JSON of at most 32 MiB (%w); see `docket hook --help`", err)
	}
	_ = json.Unmarshal(e.RawInput, &e.Input) // Other input has no fields.
	return &e, nil
}

func (e *event) getenv(name string) string {
	for _, pair := range e.env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// opens reports whether the event can be the first of a session.
func (e *event) opens() bool {
	return e.Subagent == "" && (e.Name == "SessionStart" || e.Name == "UserPromptSubmit")
}

func (e *event) startReason() string {
	if !e.opens() {
		return "restart"
	}
	return cmp.Or(map[string]string{"clear": "new", "resume": "resume", "fork": "fork"}[e.Source], "startup")
}

func (e *event) turn() string { return cmp.Or(e.TurnID, e.PromptID) }

// text returns a field of the tool's input, or "".
func (e *event) text(field string) (value string) {
	_ = json.Unmarshal(e.Input[field], &value) // Anything else is no text.
	return value
}

// toolNames are the features' names for the agents' tools.
var toolNames = map[string]string{
	"Bash": "bash", "Read": "read", "view_image": "read", "Grep": "grep", "Glob": "find",
	"Write": "write", "Edit": "edit", "MultiEdit": "edit", "NotebookEdit": "edit",
}

// fileless tools change no file themselves. Many wait for the user or for a subagent,
// and what changes meanwhile is not their doing.
const fileless = "Agent Task AskUserQuestion EnterPlanMode ExitPlanMode Skill ToolSearch TodoWrite TaskCreate TaskGet TaskList TaskUpdate " +
	"TaskOutput SendMessage WebFetch WebSearch update_plan request_user_input message_user spawn_agent wait_agent send_input close_agent"

// call returns the tool call as features know them. It has no name if it is none of their business.
func (e *event) call(d *dialect, sessionDir string) agent.ToolCall {
	call := agent.ToolCall{ID: e.CallID, Name: cmp.Or(toolNames[e.Tool], e.Tool), Input: e.RawInput}
	fields := map[string]any{}
	for name, value := range e.Input {
		fields[name] = value
	}
	switch name, own := strings.CutPrefix(e.Tool, d.toolPrefix); {
	case own:
		call.Name = name
		return call
	case argv.In(e.Tool, fileless) || e.Rehearsal:
		return agent.ToolCall{}
	case e.Tool == "apply_patch":
		fields = map[string]any{"patch": e.text("command")}
	case e.Tool == "NotebookEdit":
		fields["path"] = e.text("notebook_path")
	case string(e.Input["run_in_background"]) == "true":
		call.Name += " in the background"
	}
	if e.Dir != sessionDir && !slices.ContainsFunc([]string{"cwd", "workdir"}, func(name string) bool { return fields[name] != nil }) {
		fields["cwd"] = e.Dir
	}
	call.Input, _ = json.Marshal(fields) // They came from JSON.
	return call
}

// output is what a hook prints.
type output struct {
	// ForUser is shown as it is.
	ForUser string `json:"systemMessage,omitempty"`
	// Decision is block, which keeps a prompt from the model or has an agent that would stop go on.
	Decision   string   `json:"decision,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	Continue   *bool    `json:"continue,omitempty"`
	StopReason string   `json:"stopReason,omitempty"`
	Specific   specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	ForModel string `json:"additionalContext,omitempty"`
	// Permission is never ask: Codex would run the command.
	Permission string      `json:"permissionDecision,omitempty"`
	Why        string      `json:"permissionDecisionReason,omitempty"`
	Input      shellInput  `json:"updatedInput,omitzero"`
	Request    permissions `json:"decision,omitzero"`
}

type shellInput struct {
	Command string `json:"command"`
}

type permissions struct {
	Behavior string `json:"behavior"`
}

func deny(e *event, reason string) output {
	return output{Specific: specific{Event: e.Name, Permission: "deny", Why: reason}}
}
