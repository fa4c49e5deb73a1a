// Package outbox delivers a session's notices and wakes its agent, each
// exactly once.
//
// Pi gives no receipt, and forgets what it has queued on Esc or a crash. So
// nothing is ever queued there: a message is sent only while the agent is idle
// and only if the session lacks its id, and the log then records what the
// session was found to hold. Any step can therefore be repeated.
package outbox

import (
	"context"
	"sync"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/eventstore/lock"
)

// promptGrace keeps a wake from getting in ahead of a prompt that is on its
// way, which Pi would then refuse.
const promptGrace = time.Second

// Host is what the feature needs of the agent.
type Host interface {
	agent.Teller
	agent.Chat
}

// Outbox is the feature's state in one session.
type Outbox struct {
	engine *engine.Engine
	host   Host

	mu           sync.Mutex
	session, dir string
	log          *stream
	// turn is held while there is work, because two Pis can open one session.
	turn *lock.Lock
	// quietUntil is the end of the promptGrace.
	quietUntil time.Time
	// stopped is the id of the notice whose wake Esc has put off.
	stopped string
	// complaint is what was last said about merge-watcher.json.
	complaint string
}

// New returns the feature for one session.
func New(eng *engine.Engine, host Host) *Outbox {
	return &Outbox{engine: eng, host: host}
}

// Feature returns what it adds to the agent.
func (o *Outbox) Feature() agent.Feature {
	return agent.Feature{Start: o.start, Run: o.run, Input: o.input, Settled: o.settled, Stop: o.stop}
}

func (o *Outbox) start(_ context.Context, s agent.Session, _ string) error {
	o.session, o.dir = s.ID, settings.Canonical(s.Dir)
	o.log = open(o.engine, s.ID, "")
	o.turn = lock.Exclusive(o.engine.LockPath("outbox", o.session+"\n"+o.dir))
	o.expectPrompt()
	o.readSettings()
	return nil
}

func (o *Outbox) run(ctx context.Context, s agent.Session) error {
	report := func(err error) { o.host.Notify(agent.Error, "Docket: "+err.Error()) }
	o.engine.Repeat(ctx, report, func(ctx context.Context) (time.Duration, error) {
		o.mu.Lock()
		defer o.mu.Unlock()
		// Print mode always has a prompt on its way.
		return engine.Heartbeat, o.flush(ctx, s.HasUI && !o.engine.Now().Before(o.quietUntil))
	})
	return nil
}

func (o *Outbox) input(context.Context, agent.Session, agent.Input) (bool, error) {
	o.expectPrompt()
	return false, nil
}

func (o *Outbox) expectPrompt() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.quietUntil = o.engine.Now().Add(promptGrace)
}

// settled delivers what waited for the agent. After Esc the person wants quiet,
// so the wakes wait for the next run's end, the next notice or the next start.
func (o *Outbox) settled(ctx context.Context, _ agent.Session, outcome string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stopped, o.quietUntil = "", time.Time{}
	err := o.flush(ctx, outcome != "aborted")
	if waking := o.state().Waking; outcome == "aborted" && len(waking) > 0 {
		o.stopped = waking[len(waking)-1].ID
	}
	return err
}

func (o *Outbox) stop(context.Context, agent.Session, string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.turn.Release()
	return nil
}

// readSettings tells the person once of each way in which the file is broken.
func (o *Outbox) readSettings() (wake, broken bool) {
	wake, err := wakeAgent(o.engine.Paths)
	if err == nil {
		o.complaint = ""
	} else if o.complaint != err.Error() {
		o.complaint = err.Error()
		o.host.Notify(agent.Error, "Docket: "+o.complaint+".")
	}
	return wake, err != nil
}
