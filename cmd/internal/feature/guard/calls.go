package guard

import (
	"context"
	"errors"
	"slices"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/inspect"
	"docket/cmd/internal/shim"
	"docket/domain/command/classify"
	"docket/domain/command/shell"
	"docket/domain/guard"
)

func (g *Guard) beforeTool(ctx context.Context, s agent.Session, call agent.ToolCall) error {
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

func (g *Guard) afterTool(ctx context.Context, _ agent.Session, call agent.ToolCall) (string, error) {
	g.mu.Lock()
	p := g.calls[call.ID]
	delete(g.calls, call.ID)
	if p != nil && p.approved {
		for _, act := range p.subject.Acts {
			if act.Background && !slices.ContainsFunc(p.started, act.Covers) {
				g.jobs = append(g.jobs, job{act, g.engine.Now()})
			}
		}
	}
	g.mu.Unlock()
	if call.Failed {
		return "", g.finish(ctx, p, "it failed")
	}
	return "", g.finish(ctx, p, "")
}

// abandonCalls closes the calls that never had a result, because they were
// aborted or another extension blocked them.
func (g *Guard) abandonCalls(ctx context.Context, _ agent.Session, _ string) (err error) {
	g.mu.Lock()
	calls := g.calls
	g.calls = map[string]*permit{}
	g.mu.Unlock()
	for _, p := range calls {
		if p != nil {
			p.approved = false
			err = errors.Join(err, g.finish(ctx, p, "it was stopped or never ran"))
		}
	}
	return err
}

func (g *Guard) judgeScript(ctx context.Context, s agent.Session, q shim.Question) (func(string), error) {
	g.mu.Lock()
	idle := len(g.calls) == 0
	g.mu.Unlock()
	if q.Anonymous && idle { // The agent is running nothing, so it is the person's.
		return nil, nil
	}
	p, err := g.gate(ctx, s, guard.Subject{Via: guard.ViaScript, Command: shell.Quote(q.Args), Dir: q.Dir, Acts: q.Acts})
	if err != nil {
		return nil, err
	} else if p == nil {
		return nil, g.catchUp(ctx, q.Acts)
	}
	return func(failure string) {
		if err := g.finish(context.WithoutCancel(ctx), p, failure); err != nil {
			g.host.Notify(agent.Error, "Docket: "+err.Error())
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

// startJob uses up the latest background act of which the acts are a run, and
// returns when its command returned.
func (g *Guard) startJob(acts []classify.Act) (left time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, j := range slices.Backward(g.jobs) {
		if len(acts) == 1 && j.act.Covers(acts[0]) {
			g.jobs = slices.Delete(g.jobs, i, i+1)
			return j.left
		}
	}
	return left
}

// catchUp saves again as an allowed act really starts. By then the command may
// have written files, or gone to a working tree that its text did not name.
func (g *Guard) catchUp(ctx context.Context, acts []classify.Act) (err error) {
	for _, act := range acts {
		if p := g.noteStart(act); p != nil && act.Risk.Has(classify.Saveable) {
			err = errors.Join(err, g.saveAgain(ctx, p, act))
		}
	}
	if err != nil && g.mode == guard.Warning {
		g.host.Notify(agent.Error, "Docket: "+err.Error())
		return nil
	}
	return err
}

// noteStart returns the call in progress that the act belongs to, or nil.
func (g *Guard) noteStart(act classify.Act) *permit {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.calls {
		if p != nil && classify.AnyCovers(p.subject.Acts, act) {
			p.started = append(p.started, act)
			return p
		}
	}
	return nil
}
