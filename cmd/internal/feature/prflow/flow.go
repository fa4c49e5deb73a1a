package prflow

import (
	"cmp"
	"context"
	"slices"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/eventstore"
	"docket/eventstore/lock"
	"docket/projections/query"
)

// Flow is one flow as one process runs it.
type Flow struct {
	*Keeper
	id    string
	scope eventstore.Scope
	log   *stream

	// trouble is why the last poll failed.
	trouble error
	// stopped says that the agent has finished a run since the last poll.
	stopped bool
	// leftToSession says that docket serve has found nothing of the clean-up to do.
	leftToSession bool
	// self is the account that the flow acts as, once that is known.
	self     change.User
	overlaps overlaps
	// seen is the latest full look, if a poll made it.
	seen *sight
}

// open returns a flow of which nothing has been read. Its events are marked as its holder's.
func (k *Keeper) open(at query.Flow) *Flow {
	scope := eventstore.Scope{Session: at.Session, Repo: at.Top}
	return &Flow{Keeper: k, id: at.ID, scope: scope, log: engine.Open(k.engine, prflow.Machine, at.ID, scope)}
}

func (f *Flow) state() prflow.State { return f.log.State() }

// kept reports whether the flow still is with the session for which it was opened.
func (f *Flow) kept(s prflow.State) bool {
	return s.Grant != nil && cmp.Or(s.Session, f.id) == f.scope.Session
}

func (f *Flow) running(s prflow.State) bool { return s.Live() && f.kept(s) }

// visiting reports whether this process runs the flow for a session that is closed.
func (f *Flow) visiting() bool { return f.scope.Session != f.session.ID }

// sessions returns those whose agents have worked on the flow.
func (f *Flow) sessions() []string { return append(slices.Clip(f.state().Earlier), f.scope.Session) }

// do runs a command, and passes on what its events mean to the user and the agent.
func (f *Flow) do(ctx context.Context, command prflow.Command) (prflow.State, error) {
	s, events, err := f.log.Do(ctx, command)
	for _, event := range events {
		f.announce(s, event)
	}
	f.showStatus()
	return s, err
}

func (f *Flow) record(ctx context.Context, event domain.Event) error {
	_, err := f.do(ctx, prflow.Record{Event: event, Now: f.now()})
	return err
}

// alone runs work while nothing else acts on the flow or in this process.
func (f *Flow) alone(ctx context.Context, work func() error) error {
	return f.inTurn(ctx, func() error { return f.exclusively(ctx, work) })
}

// exclusively runs work while no other process acts on the flow. An attempt that
// is open when it starts has therefore been abandoned. The caller has the turn.
func (f *Flow) exclusively(ctx context.Context, work func() error) error {
	shared := lock.Exclusive(f.engine.LockPath(name, f.id))
	if err := shared.Wait(ctx); err != nil {
		return err
	}
	defer shared.Release()
	if s, err := f.log.Load(ctx); err != nil {
		return err
	} else if !f.kept(s) || f.visiting() && !f.abandoned(ctx) {
		return errGone
	}
	return work()
}

var errGone = domain.Refuse("flow-gone", "That PR flow is with another session now.")
