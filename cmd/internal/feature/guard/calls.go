package guard

import (
	"context"
	"errors"
	"maps"
	"slices"

	"docket/cmd/internal/agent"
	"docket/domain/command/footprint"
	"docket/domain/guard"
	"docket/domain/policy"
)

// call is a use of a tool that the guard has let through.
type call struct {
	// command is nil if the call's text needs no record.
	command *command
	isShell bool
	// end tells the rules' files that it can change them no more. It is nil for a call that only reads.
	end func()
}

func (g *Guard) beforeTool(ctx context.Context, s agent.Session, tool agent.ToolCall) (err error) {
	g.finishAdopted(ctx)
	c := &call{}
	found, isShell := Inspector.Tool(tool.Name, tool.Input, s.Dir)
	if isShell {
		c.isShell = true
		c.command, err = g.gate(ctx, s, tool.ID, guard.Subject{Via: tool.Name, Command: found.Command, Dir: found.Dir}, found.Acts)
	}
	if err != nil {
		return err
	}
	g.journal.Allowed(tool.ID, found.Acts)
	if g.journal.Use(s, tool).Reach != footprint.Nothing {
		g.repairShims()
		if c.end, err = g.rules.Call(ctx); err != nil {
			g.engine.Log().Warn("cannot note the rules before a call", "error", err)
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.calls[tool.ID] = c
	return nil
}

func (g *Guard) afterTool(ctx context.Context, s agent.Session, tool agent.ToolCall) (string, error) {
	outcome, failure := policy.Succeeded, ""
	if tool.Failed {
		outcome, failure = policy.Failed, "it failed"
	}
	changed, err := g.endCall(ctx, tool.ID, outcome, failure)
	note, askErr := g.confirmLoosenings(ctx, s, changed)
	return note, errors.Join(err, askErr)
}

func (g *Guard) skipped(ctx context.Context, _ agent.Session, id string) error {
	_, err := g.endCall(ctx, id, policy.Stopped, "it was stopped or never ran")
	return err
}

// settled closes the calls whose end was never reported.
func (g *Guard) settled(ctx context.Context, s agent.Session, outcome string) (err error) {
	g.mu.Lock()
	open := slices.Collect(maps.Keys(g.calls))
	if outcome == "aborted" {
		g.permits = g.permits.WithoutRetries()
	}
	g.mu.Unlock()
	for _, id := range open {
		err = errors.Join(err, g.skipped(ctx, s, id))
	}
	g.finishAdopted(ctx)
	return err
}

// endCall returns the files of rules that changed during the call.
func (g *Guard) endCall(ctx context.Context, id string, outcome policy.Outcome, failure string) (changed []string, err error) {
	g.mu.Lock()
	c := g.calls[id]
	delete(g.calls, id)
	g.mu.Unlock()
	if c == nil {
		g.finishAdopted(ctx)
		return nil, nil
	}
	g.finishUnshimmed(ctx)
	err = g.finish(ctx, c.command, outcome, failure)
	if c.end == nil {
		return nil, err
	}
	defer func() {
		if !g.journal.AfterJobs(func() { g.stopSuspecting(ctx, c) }) {
			c.end()
		}
	}()
	changed, noteErr := g.rules.Note(ctx, true)
	return changed, errors.Join(err, noteErr)
}

// stopSuspecting ends the time in which a change to the rules is the call's, or its jobs'.
func (g *Guard) stopSuspecting(ctx context.Context, c *call) {
	defer c.end()
	if _, err := g.rules.Note(context.WithoutCancel(ctx), true); err != nil {
		g.engine.Log().Warn("cannot note the rules after a job", "error", err)
	}
}
