// Package dispatch runs the features of one session. An adapter turns its
// agent's events into calls of a Dispatcher, and holds no other logic.
package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
)

// stopTimeout bounds the features' clean-up, so that the agent can always quit.
const stopTimeout = 20 * time.Second

// Features builds the features of a session around its host.
type Features func(agent.Host) []agent.Feature

// Dispatcher hands each hook to the features in their order. It is safe for
// concurrent use, and serves one session from its Start to its Stop.
type Dispatcher struct {
	host     cleaning
	engine   *engine.Engine
	log      *slog.Logger
	features []agent.Feature

	// life ends when the session does.
	life       context.Context
	endLife    context.CancelFunc
	background sync.WaitGroup

	// lifecycle is held while the session starts or stops.
	lifecycle sync.Mutex
	// session is nil before the start and after the stop.
	session *agent.Session
}

// New builds the features, whose failures also go to the diagnostic log.
// Their background work ends with ctx, or at Stop.
func New(ctx context.Context, host agent.Host, eng *engine.Engine, features Features) *Dispatcher {
	d := &Dispatcher{host: cleaning{host, eng.ForAgent}, engine: eng, log: eng.Log()}
	d.features = features(d.host)
	d.life, d.endLife = context.WithCancel(ctx)
	return d
}

// Start starts the features and then their background work. A feature that
// fails is reported to the user, and the others carry on.
func (d *Dispatcher) Start(ctx context.Context, session agent.Session, reason string) error {
	d.lifecycle.Lock()
	defer d.lifecycle.Unlock()
	switch {
	case d.session != nil || d.life.Err() != nil:
		return errors.New("a sidecar serves one session, and this one has had its start")
	case session.ID == "" || session.Dir == "":
		return errors.New("start needs the session's id and dir")
	}
	d.session = &session
	d.attend(session)
	var errs []error
	for _, f := range d.features {
		if f.Start != nil {
			errs = append(errs, f.Start(ctx, session, reason))
		}
	}
	d.report(errs...)
	for _, f := range d.features {
		if f.Run != nil {
			d.background.Go(func() { d.keepRunning(f, session) })
		}
	}
	return nil
}

// attend has the log name the session's agent, and the model that it has now.
func (d *Dispatcher) attend(s agent.Session) {
	d.engine.Attend(s.ID, engine.Attendance{Agent: s.Agent, Model: s.Model, Dir: s.Dir})
}

func (d *Dispatcher) keepRunning(f agent.Feature, session agent.Session) {
	err := d.run(f, session)
	if d.life.Err() == nil {
		d.report(err)
	}
}

func (d *Dispatcher) run(f agent.Feature, session agent.Session) (err error) {
	defer engine.Recover("work in the background", &err)
	return f.Run(d.life, session)
}

// Serves reports whether that session has started and not stopped. It waits
// for a Start that is under way. Only then may its hooks be called.
func (d *Dispatcher) Serves(sessionID string) bool {
	d.lifecycle.Lock()
	defer d.lifecycle.Unlock()
	return d.session != nil && d.session.ID == sessionID
}

// Stop ends the background work and lets the features clean up, even if ctx has
// ended. A second Stop does nothing.
func (d *Dispatcher) Stop(ctx context.Context, reason string) {
	d.endLife()
	d.lifecycle.Lock()
	session := d.session
	d.session = nil
	d.lifecycle.Unlock()
	if session == nil {
		return
	}
	d.background.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	for _, f := range d.features {
		if f.Stop != nil {
			d.report(f.Stop(ctx, *session, reason))
		}
	}
}

// report shows errors to the user, each once: a broken log fails every
// feature in the same words.
func (d *Dispatcher) report(errs ...error) {
	shown := map[string]bool{}
	for _, err := range errs {
		if err == nil || errors.Is(err, context.Canceled) || shown[err.Error()] {
			continue
		}
		shown[err.Error()] = true
		if domain.RefusalCode(err) != "" {
			d.host.Notify(agent.Warning, err.Error())
		} else {
			d.log.Error("a hook failed", "error", err)
			d.host.Notify(agent.Error, "Docket: "+err.Error())
		}
	}
}
