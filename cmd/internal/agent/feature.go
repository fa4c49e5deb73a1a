package agent

import (
	"context"
	"encoding/json"

	"docket/domain"
)

// Feature is what one feature adds to an agent. Every field is optional. Building
// one does no I/O, because `docket install` builds them all to list their
// tools. Hooks of different calls may run at once; each hook's context ends
// when the agent abandons the call. A hook's error is shown to the user.
type Feature struct {
	Tools    []Tool
	Commands []Command
	// Subcommands are reached as /docket NAME.
	Subcommands []Command
	Flags       []Flag
	// MessageKinds lists those of its messages that the extension draws itself.
	// They may use only bold text, domain.Code and domain.Fence.
	MessageKinds []string
	// NeedsModels keeps the feature from an agent that does not share its Models.
	NeedsModels bool

	// Start runs before any other hook. The reason is startup, reload, new,
	// resume or fork, or restart when the sidecar before this one died.
	Start func(ctx context.Context, s Session, reason string) error
	// Run works in the background, from after Start until ctx ends.
	Run func(ctx context.Context, s Session) error
	// Stop runs once, after Run has returned, also when the agent has died. The reason
	// is quit, reload, new, resume or fork, or lost when the host is gone.
	Stop func(ctx context.Context, s Session, reason string) error

	// Input sees what was typed, and may keep it from the model.
	Input func(ctx context.Context, s Session, input Input) (handled bool, err error)
	// Prompt returns named sections of the system prompt, before each agent run.
	Prompt func(ctx context.Context, s Session) (map[string]string, error)
	// BeforeTool sees every tool call, nested ones too. An error blocks the
	// call, with its text as the reason.
	BeforeTool func(ctx context.Context, s Session, call ToolCall) error
	// Delayed says that a call, which the agent holds up with a question of its own, may start
	// only now. Unless mayHaveRun is set, it has certainly done nothing so far.
	Delayed func(ctx context.Context, s Session, callID string, mayHaveRun bool) error
	// AfterTool sees every call that ran, and may add a note to its result.
	AfterTool func(ctx context.Context, s Session, call ToolCall) (note string, err error)
	// Skipped sees, in place of AfterTool, a call that was checked and never ran,
	// because it was blocked or stopped first. It may be one that BeforeTool did not see.
	Skipped func(ctx context.Context, s Session, callID string) error
	// Settled runs when the agent has stopped, as completed, aborted or error.
	Settled func(ctx context.Context, s Session, outcome string) error
	// Navigated runs after /tree has moved to another branch of the session.
	Navigated func(ctx context.Context, s Session) error
	// Selected runs when anyone but Docket changes the model or the thinking level.
	Selected func(ctx context.Context, s Session, setting string) error
}

// Tool is a tool for the model.
type Tool struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description"`
	// Parameters is a JSON Schema.
	Parameters json.RawMessage `json:"parameters"`
	// Inactive hides the tool until Toolbox.SetTools turns it on.
	Inactive bool `json:"inactive,omitempty"`
	// Exclusive keeps the tool from scripts and from running beside other tools.
	Exclusive bool `json:"exclusive,omitempty"`
	// ForModel keeps the result of a call that succeeds off the screen, where a message says it better.
	ForModel bool `json:"forModel,omitempty"`
	// Run's error reaches the model as a failed call.
	Run func(ctx context.Context, s Session, call ToolCall) (ToolResult, error) `json:"-"`
}

// Typed adapts a tool whose arguments decode into A.
func Typed[A any](run func(context.Context, Session, A) (ToolResult, error)) func(context.Context, Session, ToolCall) (ToolResult, error) {
	return func(ctx context.Context, s Session, call ToolCall) (ToolResult, error) {
		var args A
		if err := json.Unmarshal(call.Input, &args); err != nil {
			return ToolResult{}, domain.Refuse("bad-arguments", "The arguments do not fit %s: %v. Correct them and call it again.", call.Name, err)
		}
		return run(ctx, s, args)
	}
}

// ToolCall is one use of a tool, Docket's or any other.
type ToolCall struct {
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
	// Failed is set only after the call has run.
	Failed bool `json:"failed,omitempty"`
}

// ToolResult is what a tool gives back.
type ToolResult struct {
	// Text is all that the model sees.
	Text    string         `json:"text"`
	Details map[string]any `json:"details,omitempty"`
	Failed  bool           `json:"failed,omitempty"`
	// EndsTurn spares the model call that would follow.
	EndsTurn bool `json:"endsTurn,omitempty"`
}

// Command is a slash command.
type Command struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Completions are offered for the first argument.
	Completions []string `json:"completions,omitempty"`

	Run func(ctx context.Context, s Session, args string) error `json:"-"`
}

// Flag is a command-line flag of the agent's, whose value arrives in Session.Flags.
type Flag struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Type is "string" or "boolean".
	Type string `json:"type"`
}

// Input is text on its way to the model.
type Input struct {
	Text string `json:"text"`
	// Source is interactive, rpc, extension, or unverified in a session that is DialogsOnly.
	Source string `json:"source"`
	// Queued says that it was typed while the agent was working.
	Queued bool `json:"queued"`
	Images int  `json:"images"`
}
