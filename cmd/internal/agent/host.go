// Package agent says what a feature may add to a coding agent and ask of it.
// The adapters are below it.
package agent

import (
	"cmp"
	"context"
	"encoding/json"
)

// Host is all that an adapter offers. It holds no rules: it does as it is told,
// and calls take effect in the order in which they are made. A feature asks only
// for the parts that it needs.
type Host interface {
	Asker
	Teller
	Chat
	Models
	Toolbox
}

// Teller shows the user things that the model never sees.
type Teller interface {
	// Notify shows a passing line. With no UI it goes to standard error.
	Notify(level Level, text string)
	// Status sets one entry of the status line. Empty text clears it.
	Status(key, text string)
	// Progress replaces what a running tool call displays.
	Progress(callID, text string)
}

// Chat is the conversation, through which the agent is woken and stopped.
type Chat interface {
	// Session returns the session as it is now.
	Session(ctx context.Context) (Session, error)
	// Send adds a message to the conversation, unless its mark is there
	// already, and says where the mark is afterwards.
	Send(ctx context.Context, message Message) (Presence, error)
	// Find says where a message with that mark is.
	Find(ctx context.Context, mark Mark) (Presence, error)
	// Abort stops the agent's work, as Esc does.
	Abort()
}

// Models are the language models that the agent can reach.
type Models interface {
	// Models lists the agent's catalog.
	Models(ctx context.Context) ([]Model, error)
	// Select switches the model and then the thinking level, as far as the
	// agent can, and returns the session afterwards.
	Select(ctx context.Context, model, thinking string) (Session, error)
	// Complete makes one model call without tools and adds its usage to the agent's totals.
	Complete(ctx context.Context, request Completion) (Answer, error)
}

// Toolbox is what the model can call, and the environment that its commands get.
type Toolbox interface {
	// SetTools turns Docket's own tools on or off.
	SetTools(active bool, names ...string)
	// SetEnv sets variables in the agent's process, until the session ends. In
	// the value of NAME, $NAME stands for what it had. The sidecar does not get them.
	SetEnv(variables map[string]string)
}

// Session is the state of the agent at the moment of a hook.
type Session struct {
	ID  string `json:"id"`
	Dir string `json:"dir"`
	// Agent is the name that the log gives it: pi, claude or codex.
	Agent string `json:"agent"`
	// Previous is the id of the session that the agent's process had before.
	Previous string `json:"previous,omitempty"`
	// HasUI is false in print mode, where nobody can answer.
	HasUI bool `json:"hasUI"`
	Idle  bool `json:"idle"`
	// Sandboxed says that the agent's commands may be confined, which Docket's own are not.
	Sandboxed bool `json:"sandboxed,omitempty"`
	// DialogsOnly says that the model can produce input which looks typed, so that
	// only the answer to a dialog may approve or loosen anything.
	DialogsOnly bool `json:"dialogsOnly,omitempty"`
	// NoModels says that the agent does not share its Models.
	NoModels bool `json:"noModels,omitempty"`
	// Trusted says whether settings inside the project count.
	Trusted bool `json:"trusted"`
	// Model is "provider/id", or empty if there is none.
	Model    string `json:"model"`
	Thinking string `json:"thinking"`
	// Flags holds a string or a bool for each of Docket's flags that was given.
	Flags map[string]any `json:"flags,omitempty"`
}

// Resume returns the command that opens the session again.
func (s Session) Resume() string {
	return cmp.Or(map[string]string{"claude": "claude --resume ", "codex": "codex resume "}[s.Agent], "pi --session ") + s.ID
}

// Level is a notification's weight.
type Level string

// The levels.
const (
	Info    Level = "info"
	Warning Level = "warning"
	Error   Level = "error"
)

// Message is an entry in the conversation. The model reads it in the user's
// role and the user sees it as Markdown, so untrusted text needs domain.Fence.
type Message struct {
	// Kind labels it on screen.
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Shown is Text as the user sees it, if that differs. The model never gets it.
	Shown string `json:"shown,omitempty"`
	// Expanded is shown in place of Text to a reader who asks for more. The model never gets it.
	Expanded string `json:"expanded,omitempty"`
	// Hidden keeps it from the user.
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
	// Unseen says that the agent has yet to show the user all of it.
	Unseen bool `json:"unseen,omitempty"`
	// LastSaid is the text of the model's latest message after it, on this branch.
	LastSaid string `json:"lastSaid,omitempty"`
}

// Model is an entry of the agent's catalog.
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
	// Usage is the agent's own record of tokens and cost.
	Usage json.RawMessage `json:"usage"`
}
