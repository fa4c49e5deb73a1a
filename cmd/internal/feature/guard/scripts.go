package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/shim"
	"docket/cmd/internal/shim/channel"
	"docket/domain/command/classify"
	"docket/domain/command/shell"
	"docket/domain/guard"
	"docket/domain/policy"
)

// openShims puts them in place in every mode, because Herald needs them.
func (g *Guard) openShims(s agent.Session) (err error) {
	session := shim.Session{ID: s.ID, Dir: s.Dir, Lenient: g.mode != policy.Guarding}
	if g.shims, err = channel.Open(g.engine.Paths.Shims(), session, g.engine.Getenv); err != nil {
		return fmt.Errorf("git inside scripts is not guarded: %w; run `docket doctor`", err)
	}
	g.host.SetEnv(g.shims.Env)
	g.engine.WatchHooks(g.shims.Session.WatchOwn)
	return nil
}

func (g *Guard) serveShims(ctx context.Context, s agent.Session) error {
	if g.shims == nil {
		return nil
	}
	go channel.Retire(g.engine.Paths.Shims(), g.engine.Now().AddDate(0, 0, -7))
	go func() {
		for g.engine.Sleep(ctx, engine.Heartbeat) == nil {
			g.repairShims()
			g.finishUnshimmed(ctx)
		}
	}()
	return g.shims.Serve(ctx, func(ctx context.Context, q shim.Question) (func(string), error) {
		finish, err := g.judgeScript(ctx, s, q)
		if err != nil && !errors.Is(err, channel.ErrIgnored) {
			err = errors.New(g.engine.ForAgent(err.Error())) // The shim prints it.
		}
		return finish, err
	})
}

func (g *Guard) repairShims() {
	if g.shims == nil {
		return
	}
	switch missing, err := g.shims.Repair(); {
	case err != nil:
		g.tellOnce(fmt.Sprintf("cannot put the shims back, which guard git inside scripts: %v. Run `docket doctor`.", err))
	case missing != "":
		g.engine.Log().Warn("restored the shims", "missing", missing)
		g.host.Notify(agent.Warning, "Docket: "+missing+" was deleted. It has been put back, and git inside scripts is still guarded.")
	}
}

// judgeScript is a channel.Judge.
func (g *Guard) judgeScript(ctx context.Context, s agent.Session, q shim.Question) (finish func(failure string), _ error) {
	g.finishUnshimmed(ctx)
	switch {
	case !g.concerns(q):
		return nil, channel.ErrIgnored
	case len(q.Callers) > 0:
		return nil, g.judgeUnshimmed(ctx, s, q)
	}
	c, err := g.admit(ctx, s, guard.ViaScript, q)
	if c == nil {
		return nil, err
	}
	return func(failure string) {
		outcome := policy.Succeeded
		if failure != "" {
			outcome = policy.Failed
		}
		if err := g.finish(context.WithoutCancel(ctx), c, outcome, failure); err != nil && !errors.Is(err, context.Canceled) {
			g.host.Notify(agent.Error, "Docket: "+err.Error())
		}
	}, nil
}

// admit is gate for a program that is already running.
func (g *Guard) admit(ctx context.Context, s agent.Session, via string, q shim.Question) (*command, error) {
	c, err := g.gate(ctx, s, engine.NewID("script"), guard.Subject{Via: via, Command: shell.Quote(q.Args), Dir: q.Dir}, q.Acts)
	if err != nil {
		return nil, err
	} else if err := g.journal.Starting(ctx, stillToCome(via, q.Acts)); err != nil {
		return nil, errors.Join(err, g.finish(ctx, c, policy.Stopped, "what it discards could not be saved"))
	}
	return c, nil
}

// concerns leaves out the person's commands, and those in other repositories
// that the agent's own text did not name.
func (g *Guard) concerns(q shim.Question) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	busy := false
	for _, c := range g.calls {
		busy = busy || c.isShell
	}
	listed := slices.ContainsFunc(q.Acts, func(act classify.Act) bool { return g.permits.Lists(placed(act)) })
	return listed || !q.Elsewhere && (busy || !q.Anonymous)
}
