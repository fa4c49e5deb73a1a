package guard

import (
	"context"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/shim"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/domain/policy"
)

// judgeUnshimmed answers git's own hook, which one command may run many times.
func (g *Guard) judgeUnshimmed(ctx context.Context, s agent.Session, q shim.Question) error {
	if g.letThrough(q) {
		return nil
	}
	c, err := g.admit(ctx, s, guard.ViaHook, q)
	if err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unshimmed[q.Callers[0]] = c
	return nil
}

// letThrough reports whether that git has been, or the one whose hook runs it.
// The latter does not count for a push.
func (g *Guard) letThrough(q shim.Question) bool {
	if slices.ContainsFunc(q.Acts, classify.Act.Publishes) {
		q.Callers = q.Callers[:1]
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(q.Callers, func(caller shim.Process) bool {
		_, found := g.unshimmed[caller]
		return found
	})
}

// finishUnshimmed records the end of those that have ended, which no shim stays to see.
func (g *Guard) finishUnshimmed(ctx context.Context) {
	var ended []*command
	g.mu.Lock()
	for process, c := range g.unshimmed {
		if !process.Running() {
			ended = append(ended, c)
			delete(g.unshimmed, process)
		}
	}
	g.mu.Unlock()
	for _, c := range ended {
		if err := g.finish(context.WithoutCancel(ctx), c, policy.Succeeded, ""); err != nil {
			g.engine.Log().Warn("cannot record the end of a command", "error", err)
		}
	}
}
