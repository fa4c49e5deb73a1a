package mcp

import (
	"context"
	"strings"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/shim/relay"
)

// call is one of the agent's, from before it is judged to its end.
type call struct {
	agent.ToolCall
	line
	bySubagent bool
	// approved says that the user saw all of it in Docket's dialog, and allowed it,
	// and repeats that they did so for the call that it tries again.
	approved, repeats bool
	// asked says that the agent has put its own question about the call, and
	// mayRun that a shell which may be the call's has passed the gate since.
	asked, mayRun bool
}

func (c *call) hasShell() bool { return c.tool != "apply_patch" && !isPatch(c.command) }

func (c *call) waits() bool { return c.asked && !c.mayRun }

// line is the text that a tool of the agent's runs, if it takes a shell command, and where.
type line struct{ tool, command, dir string }

// atHome is the session for a call, whose input names any other folder.
func (s *session) atHome() agent.Session {
	now := s.now()
	now.Dir = s.home
	return now
}

func (s *session) beforeTool(ctx context.Context, e *event) output {
	c := &call{ToolCall: e.call(s.dialect, s.home), line: line{e.Tool, e.text("command"), e.Dir}, bySubagent: e.Subagent != ""}
	if c.Name == "" {
		return output{}
	} else if c.bySubagent && strings.HasPrefix(e.Tool, s.dialect.toolPrefix) {
		return deny(e, "Docket's tools are for the main conversation, where the user sees what they show. Report back instead.")
	}
	if e.Tool == "apply_patch" {
		s.skip(ctx, e.Parent)
	}
	s.changes(func() {
		s.calls[c.ID] = c
		if !s.running && !c.bySubagent { // Another hook has kept the agent from stopping.
			s.running, s.turn, s.began = true, e.turn(), time.Now()
		}
		if s.retry != nil && s.retry.line == c.line {
			c.repeats, s.retry = true, nil
		}
	})
	if reason := s.features.BeforeTool(ctx, s.atHome(), c.ToolCall); reason != "" {
		s.skip(ctx, c.ID)
		return deny(e, reason)
	}
	return withShims(s.dialect, e, s.folder)
}

// permit spares the user the agent's own question about what they have just allowed, and
// about Docket's tools, which ask for themselves. The event has no call's id.
func (s *session) permit(ctx context.Context, e *event) output {
	allowed := strings.HasPrefix(e.Tool, s.dialect.toolPrefix) && e.Mode != "plan"
	command := strings.TrimPrefix(e.text("command"), s.dialect.Prefix(s.folder))
	var asked []string
	s.changes(func() {
		for _, c := range s.calls {
			switch {
			case command == "" || c.tool != e.Tool || c.command != command:
			case c.approved || c.repeats:
				allowed = true
			default:
				asked, c.asked, c.mayRun = append(asked, c.ID), true, false
			}
		}
	})
	for _, id := range asked { // The question may follow a first try in the sandbox.
		s.features.Delayed(ctx, s.atHome(), id, true)
	}
	if !allowed {
		return output{}
	}
	return output{Specific: specific{Event: e.Name, Request: permissions{"allow"}}}
}

func (s *session) afterTool(ctx context.Context, e *event) output {
	ctx = context.WithoutCancel(ctx) // What the call did is recorded even if the hook is killed.
	ended := e.call(s.dialect, s.home)
	if ended.Name == "" {
		return s.deliver(e)
	}
	if e.Tool == "Bash" && relay.PlainlyReads(e.text("command")) && !s.isOpen(ended.ID) {
		s.beforeTool(ctx, e) // Its hook let it through alone, and the journal wants to know what was read.
	}
	failed, startUnseen := s.dialect.failed(e), false
	s.locked(func() {
		if c := s.calls[ended.ID]; c != nil {
			ended, startUnseen = c.ToolCall, c.waits()
			if c.approved && failed {
				s.retry = c
			}
		}
	})
	if startUnseen {
		s.features.Delayed(ctx, s.atHome(), ended.ID, true)
	}
	ended.Failed = failed
	notes := s.features.AfterTool(ctx, s.atHome(), ended)
	s.forget(ctx, ended.ID)
	return s.deliver(e, notes...)
}

// afterBatch learns of the calls that another hook or a rule of the agent's has blocked.
func (s *session) afterBatch(ctx context.Context, e *event) {
	for _, listed := range e.Batch {
		s.skip(ctx, listed.CallID)
	}
}

func (s *session) isOpen(id string) (open bool) {
	s.locked(func() { open = s.calls[id] != nil })
	return open
}

// skip says that a call never ran, if it is still open.
func (s *session) skip(ctx context.Context, id string) {
	if s.isOpen(id) {
		s.features.Skipped(context.WithoutCancel(ctx), s.atHome(), id)
		s.forget(ctx, id)
	}
}

// forget also ends a run that waited for this call.
func (s *session) forget(ctx context.Context, id string) {
	var last bool
	s.changes(func() {
		delete(s.calls, id)
		last = s.ending != "" && !s.subagentsWork()
	})
	if !last {
		return
	}
	s.turns.Lock()
	defer s.turns.Unlock()
	if s.now().Idle {
		s.endRun(ctx, "completed")
	}
}

func (s *session) subagentsWork() bool {
	for _, c := range s.calls {
		if c.bySubagent {
			return true
		}
	}
	return false
}
