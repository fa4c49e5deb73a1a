package workflow

import (
	"context"
	"encoding/json"
	"time"
)

// Host is Pi, as a feature sees it. It holds no rules: it does as it is told.
// Calls take effect in the order in which they are made.
type Host interface {
	// Session returns the session as it is now.
	Session(ctx context.Context) (Session, error)

	// Notify shows a passing line that the model never sees. With no UI it
	// goes to standard error.
	Notify(level Level, text string)
	// Status sets one entry of the status line. Empty text clears it.
	Status(key, text string)
	// Progress replaces what a running tool call displays.
	Progress(callID, text string)
	// Send adds a message to the conversation, unless its mark is there
	// already, and says where the mark is afterwards.
	Send(ctx context.Context, message Message) (Presence, error)
	// Find says where a message with that mark is.
	Find(ctx context.Context, mark Mark) (Presence, error)
	// Ask shows a dialog and returns the answer, which is empty if there was
	// none. A remote client can answer with text that is not an option.
	Ask(ctx context.Context, question Question) (string, error)

	// SetTools turns Docket's own tools on or off.
	SetTools(active bool, names ...string)
	// SetEnv sets variables in Pi's process, until the session ends. In the
	// value of NAME, $NAME stands for what Pi had. The sidecar does not get them.
	// Only the agent's own commands also get PI_SESSION_ID.
	SetEnv(variables map[string]string)
	// Abort stops the agent's work, as Esc does.
	Abort()

	// Models lists Pi's catalog.
	Models(ctx context.Context) ([]Model, error)
	// Select switches the model and then the thinking level, as far as Pi can,
	// and returns the session afterwards.
	Select(ctx context.Context, model, thinking string) (Session, error)
	// Complete makes one model call without tools and adds its usage to Pi's totals.
	Complete(ctx context.Context, request Completion) (Answer, error)
}

// Session is the state of Pi at the moment of a hook.
type Session struct {
	ID  string `json:"id"`
	Dir string `json:"dir"`
	// Previous is the id of the session that this Pi process had before.
	Previous string `json:"previous,omitempty"`
	// HasUI is false in print mode, where nobody can answer.
	HasUI bool `json:"hasUI"`
	Idle  bool `json:"idle"`
	// Trusted says whether settings inside the project count.
	Trusted bool `json:"trusted"`
	// Model is "provider/id", or empty if there is none.
	Model    string `json:"model"`
	Thinking string `json:"thinking"`
	// Flags holds a string or a bool for each of Docket's flags that was given.
	Flags map[string]any `json:"flags,omitempty"`
}

// Level is a notification's weight.
type Level string

// The levels that Pi knows.
const (
	Info    Level = "info"
	Warning Level = "warning"
	Error   Level = "error"
)

// Message is an entry in the conversation. The model reads it in the user's
// role and the person sees it as Markdown, so untrusted text needs domain.Fence.
type Message struct {
	// Kind labels it on screen.
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Hidden keeps it from the person.
	Hidden bool `json:"hidden,omitempty"`
	// Wake starts an agent run, after the present one if there is one.
	Wake bool `json:"wake,omitempty"`
	// IfIdle drops the message if the agent is working.
	IfIdle bool `json:"ifIdle,omitempty"`
	Mark   Mark `json:"mark,omitzero"`
}

// Mark identifies a message by a field of its details, such as noticeId.
type Mark struct {
	Field string `json:"field"`
	Value string `json:"value"`
}

// Presence says how far a message has got. One that is queued has got nowhere.
type Presence struct {
	// Stored says that it is in the session, on any branch.
	Stored   bool `json:"stored"`
	OnBranch bool `json:"onBranch"`
	// OnDisk says that it is stored and that the session has a file.
	OnDisk bool `json:"onDisk"`
}

// Question is a dialog: a choice, or a line of text if it has no options.
type Question struct {
	Title   string   `json:"title"`
	Options []string `json:"options,omitempty"`
	// Timeout is endless if zero.
	Timeout time.Duration `json:"timeoutNanos,omitempty"`
}

// Model is an entry of Pi's catalog.
type Model struct {
	// Name is "provider/id".
	Name          string `json:"name"`
	ContextWindow int    `json:"contextWindow"`
	LoggedIn      bool   `json:"loggedIn"`
}

// Completion is a request to a model.
type Completion struct {
	Model     string `json:"model"`
	System    string `json:"system"`
	Prompt    string `json:"prompt"`
	MaxTokens int    `json:"maxTokens,omitempty"`
}

// Answer is a model's reply.
type Answer struct {
	Text string `json:"text"`
	// Usage is Pi's own record of tokens and cost.
	Usage json.RawMessage `json:"usage"`
}
