package testkit

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// Model is a scripted model. Pi knows it as mock/main, mock/vendor/fast (which
// cannot think) and mock/small (8,000 tokens), and knows locked/model with no login.
type Model struct {
	server *httptest.Server
	calls  atomic.Int64

	mu       sync.Mutex
	script   []Turn
	fallback Turn
	requests []Request
}

// Request is one call to the model.
type Request struct {
	// Context ends when Pi gives the call up.
	Context context.Context
	// Model is its id without the provider.
	Model    string
	Thinking string
	Tools    []string
	// Messages holds the text of each message, the system prompt first.
	Messages []string
}

// Text returns all that the model was sent.
func (r Request) Text() string { return strings.Join(r.Messages, "\n") }

// Last returns the newest message.
func (r Request) Last() string { return r.Messages[len(r.Messages)-1] }

// Reply is the model's answer: text, a tool call, or a failure with that HTTP status.
type Reply struct {
	Text string
	Tool string
	Args any
	// Beside holds more tool calls of the same answer.
	Beside []Reply
	Status int
}

// ToolCall is a call in a Reply.
type ToolCall struct {
	ID, Name string
	Input    json.RawMessage
}

// Turn answers one request. It may block.
type Turn func(Request) Reply

// Args is a JSON object.
type Args = map[string]any

// Say answers with text, which ends the agent's run.
func Say(text string) Turn { return func(Request) Reply { return Reply{Text: text} } }

// Call answers with a tool call.
func Call(tool string, args any) Turn {
	return func(Request) Reply { return Reply{Tool: tool, Args: args} }
}

// Bash answers with a shell command.
func Bash(command string) Turn { return Call("bash", Args{"command": command}) }

// Together answers with the tool calls of all the turns, which then run in parallel.
func Together(first Turn, others ...Turn) Turn {
	return func(r Request) Reply {
		reply := first(r)
		for _, turn := range others {
			reply.Beside = append(reply.Beside, turn(r))
		}
		return reply
	}
}

// Gate holds a turn back, to keep the agent busy.
type Gate struct{ Reached, Open chan struct{} }

// NewGate returns a closed gate. Closing Open lets the turn through.
func NewGate() Gate { return Gate{make(chan struct{}), make(chan struct{})} }

// Before returns turn behind the gate.
func (g Gate) Before(turn Turn) Turn {
	return func(r Request) Reply {
		close(g.Reached)
		select {
		case <-g.Open:
		case <-r.Context.Done():
		}
		return turn(r)
	}
}

func newModel(tb testing.TB) *Model {
	m := &Model{fallback: Say("Done.")}
	m.server = httptest.NewServer(http.HandlerFunc(m.serve))
	tb.Cleanup(func() {
		m.server.CloseClientConnections()
		m.server.Close()
	})
	return m
}

// Script queues the answers to the next requests.
func (m *Model) Script(turns ...Turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, turns...)
}

// Otherwise sets the answer for when the script is empty, at first Say("Done.").
func (m *Model) Otherwise(turn Turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fallback = turn
}

// Requests returns the calls so far.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *Model) catalog() string {
	return fmt.Sprintf(`{"providers": {
		"mock": {"baseUrl": %[1]q, "api": "openai-completions", "apiKey": "x", "models": [
			{"id": "main", "reasoning": true}, {"id": "vendor/fast"}, {"id": "small", "contextWindow": 8000, "maxTokens": 1000}]},
		"locked": {"baseUrl": %[1]q, "api": "openai-completions", "models": [{"id": "model"}]}}}`, m.server.URL+"/v1")
}

// Answer takes the script's next turn, and gives its tool calls their ids.
func (m *Model) Answer(request Request) (Reply, []ToolCall) {
	reply := m.next(request)(request)
	var calls []ToolCall
	for _, call := range append([]Reply{reply}, reply.Beside...) {
		if call.Tool != "" {
			input, _ := json.Marshal(call.Args)
			calls = append(calls, ToolCall{fmt.Sprint("call-", m.calls.Add(1)), call.Tool, input})
		}
	}
	return reply, calls
}

func (m *Model) next(request Request) Turn {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	if len(m.script) == 0 {
		return m.fallback
	}
	turn := m.script[0]
	m.script = m.script[1:]
	return turn
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	request, err := readRequest(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply, calls := m.Answer(request)
	if reply.Status != 0 {
		http.Error(w, `{"error": {"message": "scripted failure"}}`, reply.Status)
		return
	}
	delta, finish := Args{"content": reply.Text}, "stop"
	if len(calls) > 0 {
		var list []Args
		for i, call := range calls {
			list = append(list, Args{"index": i, "id": call.ID, "type": "function",
				"function": Args{"name": call.Name, "arguments": string(call.Input)}})
		}
		delta, finish = Args{"tool_calls": list}, "tool_calls"
	}
	chunk, _ := json.Marshal(Args{
		"choices": []Args{{"index": 0, "delta": delta, "finish_reason": finish}},
		"usage":   Args{"prompt_tokens": 100, "completion_tokens": 10},
	})
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chunk)
}

func readRequest(r *http.Request) (Request, error) {
	var body struct {
		Model    string
		Thinking string `json:"reasoning_effort"`
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct{ Content Content }
	}
	// Only once the body is read to its end does the server notice Pi hanging up.
	data, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(data, &body)
	}
	request := Request{Context: r.Context(), Model: body.Model, Thinking: body.Thinking}
	for _, tool := range body.Tools {
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	for _, message := range body.Messages {
		request.Messages = append(request.Messages, string(message.Content))
	}
	return request, err
}

// Content is a message's text, which JSON has as a string or a list of parts.
type Content string

// UnmarshalJSON joins the parts with line feeds.
func (c *Content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	*c = Content(strings.Join(texts, "\n"))
	return nil
}
