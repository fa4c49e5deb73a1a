package agents

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
)

type object = testkit.Args

// serve puts the model behind the APIs of both agents. Scripts name tools as Pi does.
func serve(tb testing.TB, model *testkit.Model) (url string) {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/messages", answering(model, asClaude))
	routes.HandleFunc("POST /v1/responses", answering(model, asCodex))
	server := httptest.NewServer(routes)
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// speaker returns an answer's events.
type speaker func(request, text string, calls []testkit.ToolCall) []object

func answering(model *testkit.Model, speak speaker) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			Model                  string
			Tools, Messages, Input []any
			Text                   struct{ Format any }
		}
		raw, _ := io.ReadAll(r.Body)
		if err := json.Unmarshal(raw, &body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request := testkit.Request{Context: r.Context(), Model: body.Model}
		for _, message := range append(body.Messages, body.Input...) {
			request.Messages = append(request.Messages, textOf(message))
		}
		reply, calls := testkit.Reply{Text: "A title"}, []testkit.ToolCall(nil)
		if hasTools := len(body.Tools) > 0 || strings.Contains(string(raw), scriptTool); hasTools && body.Text.Format == nil { // The others are on the side.
			reply, calls = model.Answer(request)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range speak(string(raw), reply.Text, calls) {
			fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
		}
	}
}

func encode(value any) string {
	text, _ := json.Marshal(value) // Tests give only what JSON can hold.
	return string(text)
}

// textOf joins all the strings in a message.
func textOf(value any) (text string) {
	switch value := value.(type) {
	case string:
		return value + "\n"
	case []any:
		for _, part := range value {
			text += textOf(part)
		}
	case object:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			text += textOf(value[name])
		}
	}
	return text
}

func argsOf(call testkit.ToolCall) (args object) {
	_ = json.Unmarshal(call.Input, &args) // The model has just encoded them.
	return args
}

func isDockets(tool string) bool {
	return tool == "pr_flow" || strings.HasPrefix(tool, "herald_") || strings.HasPrefix(tool, "watch_")
}

func asClaude(_, text string, calls []testkit.ToolCall) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": text}, "end_turn"
	id := "msg_" + rand.Text()
	if len(calls) > 0 {
		name, args := calls[0].Name, argsOf(calls[0])
		switch {
		case name == "bash":
			name = "Bash"
		case name == "write":
			name, args = "Write", object{"file_path": args["path"], "content": args["content"]}
		case isDockets(name):
			name = "mcp__plugin_docket_docket__" + name
		}
		block, stop = object{"type": "tool_use", "id": calls[0].ID, "name": name, "input": object{}}, "tool_use"
		delta = object{"type": "input_json_delta", "partial_json": encode(args)}
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

// scriptTool is in the requests of a model that calls its tools from JavaScript.
const scriptTool = `"type":"custom","name":"exec"`

func asCodex(request, text string, calls []testkit.ToolCall) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": text}}}
	if len(calls) > 0 {
		name, args, namespace, patch := calls[0].Name, argsOf(calls[0]), "", ""
		switch {
		case name == "bash":
			name, args["cmd"] = "exec_command", args["command"]
			delete(args, "command")
		case name == "write":
			added := strings.ReplaceAll(strings.TrimSuffix(fmt.Sprint(args["content"]), "\n"), "\n", "\n+")
			patch = fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch", args["path"], added)
			name, args = "exec_command", object{"cmd": "apply_patch <<'END'\n" + patch + "\nEND"}
		case isDockets(name):
			namespace = "mcp__docket"
		case name == "spawn_agent":
			namespace = "multi_agent_v1"
		}
		item = object{"type": "function_call", "call_id": calls[0].ID, "name": name, "arguments": encode(args)}
		if strings.Contains(request, scriptTool) {
			script := fmt.Sprintf("text(await tools.%s(%s))", strings.TrimPrefix(namespace+"__"+name, "__"), encode(args))
			if patch != "" {
				script = "text(await tools.apply_patch(" + encode(patch) + "))"
			}
			item = object{"type": "custom_tool_call", "call_id": calls[0].ID, "name": "exec", "input": "// @exec: {\"yield_time_ms\": 300000}\n" + script}
		} else if namespace != "" {
			item["namespace"] = namespace
		}
	}
	return []object{
		{"type": "response.created", "response": object{"id": "response"}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "response"}},
	}
}
