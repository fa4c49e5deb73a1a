package inprocess

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/testkit"
)

// callAll checks the calls of one answer and then runs them at once, unless one
// of them must run alone. It reports whether all of them end the turn.
func (d *double) callAll(ctx context.Context, calls []testkit.ToolCall) (endsTurn bool) {
	inTurn := slices.ContainsFunc(calls, func(c testkit.ToolCall) bool { return d.docket().tool(c.Name).Exclusive })
	results := make([]agent.ToolResult, len(calls))
	var allowed []func()
	for i, c := range calls {
		input, invalid := validate(d.docket().tool(c.Name), c.Input)
		call := agent.ToolCall{ID: c.ID, Name: c.Name, Input: input}
		run := func() { results[i] = d.finish(call, d.call(ctx, call)) }
		switch reason := d.check(ctx, call, invalid); {
		case reason != "":
			results[i] = d.finish(call, d.skip(ctx, call, reason))
		case inTurn:
			run()
		default:
			allowed = append(allowed, run)
		}
	}
	var running sync.WaitGroup
	for _, run := range allowed {
		running.Go(run)
	}
	running.Wait()
	for _, result := range results {
		d.deliver(nil, entry{Role: "toolResult", Text: result.Text})
	}
	return !slices.ContainsFunc(results, func(r agent.ToolResult) bool { return !r.EndsTurn })
}

const aborted = "Operation aborted"

// check returns the reason for which a call does not run, or "".
func (d *double) check(ctx context.Context, call agent.ToolCall, invalid error) (reason string) {
	d.mu.Lock()
	known := slices.Contains(d.activeTools(), call.Name)
	d.mu.Unlock()
	if !known {
		return "Tool " + call.Name + " not found"
	} else if invalid != nil {
		return fmt.Sprintf("Validation failed for tool %q: %v", call.Name, invalid)
	} else if ctx.Err() == nil {
		reason = "Blocked, because Docket's sidecar failed."
		d.hook(ctx, func(ctx context.Context, l *link, s agent.Session) { reason = l.BeforeTool(ctx, s, call) })
	}
	var input struct{ Command string }
	_ = json.Unmarshal(call.Input, &input) // other tools have no command
	switch blocked := d.world.Blocked; {
	case ctx.Err() != nil:
		return aborted
	case reason == "" && blocked != "" && strings.Contains(input.Command, blocked):
		return "the other extension says no"
	}
	return reason
}

func (d *double) call(ctx context.Context, call agent.ToolCall) agent.ToolResult {
	if ctx.Err() != nil {
		return d.skip(ctx, call, aborted)
	}
	result := failure("Docket's sidecar failed.")
	if tool, ok := builtIn[call.Name]; ok {
		result = tool.call(ctx, d, call.Input)
	} else {
		d.hook(ctx, func(ctx context.Context, l *link, s agent.Session) { result, _ = l.Tool(ctx, s, call) }) // check has found it
	}
	call.Failed = result.Failed
	d.hook(context.WithoutCancel(ctx), func(ctx context.Context, l *link, s agent.Session) {
		result.Text = strings.Join(append([]string{result.Text}, l.AfterTool(ctx, s, call)...), "\n")
	})
	return result
}

func (d *double) skip(ctx context.Context, call agent.ToolCall, reason string) agent.ToolResult {
	d.hook(context.WithoutCancel(ctx), func(ctx context.Context, l *link, s agent.Session) { l.Skipped(ctx, s, call.ID) })
	return failure(reason)
}

func (d *double) finish(call agent.ToolCall, result agent.ToolResult) agent.ToolResult {
	d.show(testkit.Args{"type": "tool_execution_end", "toolCallId": call.ID, "toolName": call.Name, "isError": result.Failed,
		"result": testkit.Args{"content": result.Text, "details": result.Details}})
	return result
}

func failure(text string) agent.ToolResult { return agent.ToolResult{Text: text, Failed: true} }

// activeTools lists what the model may call. The caller holds the lock.
func (d *double) activeTools() []string {
	names := slices.Sorted(maps.Keys(builtIn))
	for _, tool := range d.link.tools {
		if active, chosen := d.session.tools[tool.Name]; active || !chosen && !tool.Inactive {
			names = append(names, tool.Name)
		}
	}
	return names
}

// tool returns Docket's tool of that name, or the zero value.
func (l *link) tool(name string) agent.Tool {
	if i := slices.IndexFunc(l.tools, func(t agent.Tool) bool { return t.Name == name }); i >= 0 {
		return l.tools[i]
	}
	return agent.Tool{}
}
