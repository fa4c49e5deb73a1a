package guarding

import (
	"context"
	"errors"

	"docket/cmd/internal/inspect"
	"docket/cmd/internal/shim"
	"docket/cmd/internal/workflow"
	"docket/domain/guard"
	"docket/domain/guard/classify"
	"docket/domain/guard/shell"
)

func (g *Guard) beforeTool(ctx context.Context, s workflow.Session, call workflow.ToolCall) error {
	found, isShell := inspect.Tool(call.Name, call.Input, s.Dir)
	if !isShell {
		return nil
	}
	p, err := g.gate(ctx, s, guard.Subject{Via: call.Name, Command: found.Command, Dir: found.Dir, Acts: found.Acts})
	if err == nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.calls[call.ID] = p
	}
	return err
}

func (g *Guard) afterTool(ctx context.Context, _ workflow.Session, call workflow.ToolCall) (string, error) {
	g.mu.Lock()
	p := g.calls[call.ID]
	delete(g.calls, call.ID)
	g.mu.Unlock()
	if call.Failed {
		return "", g.finish(ctx, p, "it failed")
	}
	return "", g.finish(ctx, p, "")
}

// abandonCalls closes the calls that never had a result, because they were
// aborted or another extension blocked them.
func (g *Guard) abandonCalls(ctx context.Context, _ workflow.Session, _ string) (err error) {
	g.mu.Lock()
	calls := g.calls
	g.calls = map[string]*permit{}
	g.mu.Unlock()
	for _, p := range calls {
		if p != nil {
			p.mayRetry = false
			err = errors.Join(err, g.finish(ctx, p, "it was stopped or never ran"))
		}
	}
	return err
}

func (g *Guard) judgeScript(ctx context.Context, s workflow.Session, q shim.Question) (func(string), error) {
	g.mu.Lock()
	idle := len(g.calls) == 0
	g.mu.Unlock()
	if q.Anonymous && idle { // The agent is running nothing, so it is the person's.
		return nil, nil
	}
	p, err := g.gate(ctx, s, guard.Subject{Via: guard.ViaScript, Command: shell.Quote(q.Args), Dir: q.Dir, Acts: q.Acts})
	if p == nil {
		return nil, err
	}
	return func(failure string) {
		if err := g.finish(context.WithoutCancel(ctx), p, failure); err != nil {
			g.host.Notify(workflow.Error, "Docket: "+err.Error())
		}
	}, nil
}

// running returns the acts of the calls in progress: those that were let
// through as such, and those that were under the grant, which is checked again
// when they run because a script may have switched branches by then.
func (g *Guard) running() (allowed, granted []classify.Act) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.calls {
		if p != nil && p.granted {
			granted = append(granted, p.subject.Acts...)
		} else if p != nil {
			allowed = append(allowed, p.subject.Acts...)
		}
	}
	return allowed, granted
}
