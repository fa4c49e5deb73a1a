package inprocess

import (
	"context"
	"sync"
	"sync/atomic"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/agent/dispatch"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature"
)

// link is Docket for one session: what a sidecar is to Pi.
type link struct {
	*dispatch.Dispatcher
	engine   *engine.Engine
	tools    []agent.Tool
	commands []agent.Command

	life    context.Context
	endLife context.CancelFunc
	// calls is held for reading by each hook in progress.
	calls sync.RWMutex
	// dead is set by a kill, after which Docket cannot reach the agent.
	dead atomic.Bool
}

func (d *double) connect(reason string) {
	l := &link{engine: engine.NewIn(d.world.Paths, d.env)}
	for _, setup := range d.setups {
		setup(l.engine)
	}
	l.life, l.endLife = context.WithCancel(context.Background())
	l.Dispatcher = dispatch.New(l.life, host{d, l}, l.engine, l.features)
	l.calls.Lock()
	defer l.calls.Unlock()
	d.mu.Lock()
	d.link = l
	d.mu.Unlock()
	if err := l.Start(l.life, d.state(), reason); err != nil {
		d.tb.Error(err)
	}
}

func (l *link) features(host agent.Host) []agent.Feature {
	features := feature.All(l.engine, host)
	for _, f := range features {
		l.tools, l.commands = append(l.tools, f.Tools...), append(l.commands, f.Commands...)
	}
	return features
}

func (d *double) disconnect(reason string) {
	d.docket().close(reason)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.previous, d.variables = d.session.id, nil
}

// kill closes the log under the engine, so that nothing more is recorded. The
// features still stop, because no operating system will release their locks.
func (l *link) kill() {
	l.dead.Store(true)
	if !l.engine.HasLog() {
		return
	}
	if store, err := l.engine.Store(l.life); err == nil {
		_ = store.Close() // whatever fails now would have died
	}
}

func (l *link) close(reason string) {
	l.endLife()
	l.calls.Lock()
	defer l.calls.Unlock()
	l.Stop(l.life, reason)
	_ = l.engine.Close() // a test may have broken its files on purpose
}

func (d *double) docket() *link {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.link
}

// hook calls Docket, unless it or the agent is gone. The call ends with ctx or with Docket.
func (d *double) hook(ctx context.Context, call func(context.Context, *link, agent.Session)) {
	l := d.docket()
	l.calls.RLock()
	defer l.calls.RUnlock()
	if l.life.Err() != nil || d.isKilled() {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.life, cancel)()
	call(ctx, l, d.state())
}

func (d *double) state() agent.Session {
	d.mu.Lock()
	defer d.mu.Unlock()
	return agent.Session{
		ID: d.session.id, Dir: d.dir, Agent: "pi", Previous: d.previous, HasUI: !d.options.print, Idle: d.run == nil,
		Trusted: d.trusted, Model: d.session.model, Thinking: d.session.thinking, Flags: d.options.flags,
	}
}
