package prflow

import (
	"context"
	"errors"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/journal"
	"docket/domain"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/eventstore"
	"docket/eventstore/lock"
	"docket/forge/local/locate"
	"docket/forge/local/worktree"
	"docket/projections/query"
)

// Server is the flows' part of docket serve. It reads every open request that Docket has
// made and no session has open, and goes on with the flows that are unattended.
type Server struct {
	keeper   *Keeper
	presence *lock.Lock
	// head is the event as of which the keeper's flows and the requests were listed.
	head     position
	requests map[string]*request
}

// position is an event in one generation of the log.
type position struct {
	generation int
	seq        int64
}

// NewServer returns one that tells what it does and what goes wrong, a message at a time.
func NewServer(eng *engine.Engine, tell func(string)) *Server {
	k := New(eng, console{tell: tell}, nil, nil)
	k.authors, k.Confirm = records{journal.Open(eng)}, func(_ context.Context, q *policy.Question) error { return q }
	s := &Server{keeper: k, presence: serving(eng)}
	k.poller = eng.NewPoller(s.subjects)
	return s
}

// console is a Host with no agent, of which a Server uses only Notify.
type console struct {
	Host
	tell func(string)
}

func (c console) Notify(_ agent.Level, text string) { c.tell(text) }

// records is the journal as it is stored. Unlike a session's, it takes back no undo that was cut short.
type records struct{ *worktree.Journal }

func (r records) WorkSince(ctx context.Context, top string, sessions ...string) (worktree.Work, error) {
	return r.Work(ctx, top, sessions...)
}

// Run works until ctx ends.
func (s *Server) Run(ctx context.Context) {
	defer s.presence.Release()
	k := s.keeper
	k.poller.Run(ctx, func(err error) {
		k.host.Notify(agent.Error, "Cannot follow the open requests: "+domain.Visible(err.Error()))
	})
}

func (s *Server) subjects(ctx context.Context) (map[string]engine.Subject, error) {
	if _, err := s.presence.Try(); err != nil {
		return nil, err
	} else if err := s.list(ctx); err != nil {
		return nil, err
	}
	subjects := map[string]engine.Subject{}
	for _, f := range s.flows() {
		subjects[f.subject()] = engine.Subject{Check: f.check}
	}
	for key, r := range s.requests {
		subjects[key] = engine.Subject{Check: r.check}
	}
	return subjects, nil
}

// list finds the flows and the requests again, if the log has grown.
func (s *Server) list(ctx context.Context) error {
	k := s.keeper
	store, err := k.engine.Store(ctx)
	if err != nil {
		return err
	}
	seq, err := store.Head(ctx)
	head := position{store.Generation(), seq}
	if err != nil || head == s.head {
		return err
	} else if err := errors.Join(s.listFlows(ctx, store), s.listRequests(ctx, store)); err != nil {
		return err
	}
	s.head = head
	return nil
}

// flows returns those on which there may be something for docket serve to do.
func (s *Server) flows() []*Flow {
	flows := s.keeper.where(func(s prflow.State) bool { return s.Live() || s.Sequence.Open || s.DeleteDue() })
	s.keeper.locked(func() { flows = slices.DeleteFunc(flows, func(f *Flow) bool { return f.leftToSession }) })
	return flows
}

// listFlows looks for ended ones only at the start, since it keeps those that end afterwards.
func (s *Server) listFlows(ctx context.Context, store *eventstore.Store) error {
	k := s.keeper
	found, err := query.LiveFlows(ctx, store)
	if err == nil && s.head == (position{}) {
		var ended []query.Flow
		ended, err = query.EndedFlows(ctx, store, "")
		found = append(ended, found...)
	}
	for _, at := range found {
		_, failed := k.keep(ctx, at)
		err = errors.Join(err, failed)
	}
	flows := s.flows()
	k.locked(func() { k.flows = flows })
	return err
}

// mayVisit reports whether the flow is for this process to go on with.
func (f *Flow) mayVisit(ctx context.Context) bool {
	_, there := locate.At(f.scope.Repo)
	return there && (!f.served() || !needsWorkingTree(f.state())) && f.abandoned(ctx)
}

// needsWorkingTree picks what docket serve leaves alone: settling a commit brings
// the index in line, and a flow with no request has nothing to read.
func needsWorkingTree(s prflow.State) bool {
	if s.Sequence.Open {
		return s.Sequence.Current().Commit != nil
	}
	return s.Request == nil
}
