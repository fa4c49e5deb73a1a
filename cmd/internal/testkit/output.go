package testkit

import (
	"encoding/json"
	"strings"
)

// Output is one line from Pi.
type Output struct {
	// Type, ID, Error and Data are as in Pi's RPC protocol.
	Type, ID, Error string
	Data            json.RawMessage

	// Kind is message (from an extension), tool, notify, status, dialog or
	// error for what the person sees, and otherwise empty.
	Kind string
	// Name is the message's label, the tool, the level or the status key.
	Name    string
	Text    string
	Details map[string]any
	Options []string
	// Failed marks a tool call that was blocked or went wrong.
	Failed bool
	Raw    json.RawMessage
}

// UnmarshalJSON flattens the lines that tests look at.
func (o *Output) UnmarshalJSON(data []byte) error {
	var line struct {
		Type, ID, Error, Method, ToolName, Title, NotifyType, StatusKey, StatusText string
		Data, Message, Result                                                       json.RawMessage
		Options                                                                     []string
		IsError                                                                     bool
	}
	var inner struct {
		Role, CustomType string
		Content          Content
		Details          map[string]any
	}
	// Other lines use these names for other shapes, so mismatches are expected.
	_ = json.Unmarshal(data, &line)
	*o = Output{Type: line.Type, ID: line.ID, Error: line.Error, Data: line.Data, Options: line.Options, Failed: line.IsError}
	o.Raw = append(o.Raw, data...)
	switch {
	case line.Type == "message_end":
		_ = json.Unmarshal(line.Message, &inner)
		if inner.Role == "custom" {
			o.Kind, o.Name, o.Text, o.Details = "message", inner.CustomType, string(inner.Content), inner.Details
		}
	case line.Type == "tool_execution_end":
		_ = json.Unmarshal(line.Result, &inner)
		o.Kind, o.Name, o.Text, o.Details = "tool", line.ToolName, string(inner.Content), inner.Details
	case line.Type == "extension_error":
		o.Kind, o.Text = "error", line.Error
	case line.Method == "notify":
		o.Kind, o.Name = "notify", line.NotifyType
		_ = json.Unmarshal(line.Message, &o.Text)
	case line.Method == "setStatus":
		o.Kind, o.Name, o.Text = "status", line.StatusKey, line.StatusText
	case line.Method == "select", line.Method == "input", line.Method == "editor":
		o.Kind, o.Text = "dialog", line.Title
	}
	return nil
}

// Showing matches output of a kind whose text contains part.
func Showing(kind, part string) func(Output) bool {
	return func(o Output) bool { return o.Kind == kind && strings.Contains(o.Text, part) }
}

// AwaitMessage waits for a message in the conversation that contains part.
func (p *Pi) AwaitMessage(part string) Output {
	p.world.tb.Helper()
	return p.Await("a message with "+part, Showing("message", part))
}

// AwaitNotify waits for a notification that contains part.
func (p *Pi) AwaitNotify(part string) Output {
	p.world.tb.Helper()
	return p.Await("a notification with "+part, Showing("notify", part))
}

// AwaitDialog waits for a dialog.
func (p *Pi) AwaitDialog() Output {
	p.world.tb.Helper()
	return p.Await("a dialog", Showing("dialog", ""))
}

// AwaitTool waits for the result of a call to the named tool.
func (p *Pi) AwaitTool(name string) Output {
	p.world.tb.Helper()
	return p.Await("the result of "+name, func(o Output) bool { return o.Kind == "tool" && o.Name == name })
}

// AwaitSettled waits until an agent run is over.
func (p *Pi) AwaitSettled() {
	p.world.tb.Helper()
	p.Await("the agent to stop", func(o Output) bool { return o.Type == "agent_settled" })
}
