// Package prflow runs the PR flow: it notices the first change, asks for
// the grant, publishes, keeps the time, and merges when domain/prflow says so.
package prflow

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/executor"
	"docket/cmd/internal/feature/herald"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/eventstore"
	"docket/eventstore/lock"
	"docket/forge/local/git"
)

const (
	name     = "pr-flow"
	toolName = "pr_flow"
)

type stream = engine.Stream[prflow.State, prflow.Command]

// Host is what the feature needs of the agent.
type Host interface {
	agent.Asker
	agent.Teller
	agent.Chat
	agent.Toolbox
}

// Flow is the feature's state in one session.
type Flow struct {
	// Confirm returns nil if the person allows a step that a rule asks about.
	Confirm func(context.Context, *policy.Question) error

	engine  *engine.Engine
	host    Host
	herald  *herald.Herald
	journal Journal
	poller  *engine.Poller
	// turn is alone's within this process, where it outlasts the deletion of a lock's file.
	turn *semaphore.Weighted

	// mu guards the fields below. It is never held during I/O.
	mu     sync.Mutex
	scope  eventstore.Scope
	log    *stream
	actor  *executor.Actor
	choice choice
	// trees holds, by top folder, the working trees that have changed while there was no flow.
	trees map[string]tree
	// notes wait for the next tool result.
	notes []string
	// said holds what has been said once and is not to be said again.
	said       map[string]bool
	statusLine string
	// trouble is why the last poll failed.
	trouble error
	// withdraw closes the latest question.
	withdraw context.CancelFunc
	// holdsUsersCommits is as of the start of the agent's latest command.
	holdsUsersCommits bool
	runs              []run
	// stopped says that the agent has finished a run since the last poll.
	stopped bool
	// self is the account that the flow acts as on the forge of selfOn.
	self     change.User
	selfOn   change.Repo
	overlaps overlaps
}

// New returns the feature for one session.
func New(eng *engine.Engine, host Host, herald *herald.Herald, journal Journal) *Flow {
	return &Flow{
		engine: eng, host: host, herald: herald, journal: journal,
		turn: semaphore.NewWeighted(1), trees: map[string]tree{}, said: map[string]bool{}, withdraw: func() {},
	}
}

// Feature returns what it adds to the agent.
func (f *Flow) Feature() agent.Feature {
	return agent.Feature{
		Tools: []agent.Tool{f.tool()},
		Commands: []agent.Command{{
			Name: name, Description: "Carry each change through a pull request: on, off, status, hold, release, merge or include",
			Completions: []string{"on", "off", "status", "hold", "release", "merge", "include"}, Run: f.command,
		}},
		Flags: flags(), MessageKinds: []string{name},
		Start: f.start, Run: f.poll, Stop: f.stop, Input: f.hear,
		Prompt: f.prompt, BeforeTool: f.beforeTool, AfterTool: f.afterTool, Settled: f.settled,
	}.With(advice)
}

// Grant returns what the person has allowed, or nil. It reads the log, because
// another process may have ended the grant.
func (f *Flow) Grant(ctx context.Context) (*policy.Grant, error) {
	if !f.state().Live() {
		return nil, nil
	}
	s, err := f.stream().Load(ctx)
	if err != nil || !s.Live() || s.Expired(f.now()) {
		return nil, err
	}
	grant := s.Allowance()
	f.locked(func() { grant.UsersCommits = f.holdsUsersCommits })
	return grant, nil
}

func (f *Flow) stream() *stream {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log
}

func (f *Flow) state() prflow.State { return f.stream().State() }

// locked runs change under mu.
func (f *Flow) locked(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

// enter makes the working tree that holds dir the one that is acted on and
// that events are marked with.
func (f *Flow) enter(ctx context.Context, dir string) (*executor.Actor, error) {
	var actor *executor.Actor
	var scope eventstore.Scope
	f.locked(func() { actor, scope = f.actor, f.scope })
	if actor != nil && actor.Repo.Top == dir {
		return actor, nil
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	actor, scope.Repo = executor.New(f.engine, repo), repo.Top
	log := engine.Open(f.engine, prflow.Machine, scope.Session, scope)
	if _, err := log.Load(ctx); err != nil {
		return nil, err
	}
	f.locked(func() { f.actor, f.scope, f.log = actor, scope, log })
	return actor, nil
}

// do runs a command, and passes on what its events mean to the person and the agent.
func (f *Flow) do(ctx context.Context, command prflow.Command) (prflow.State, error) {
	s, events, err := f.stream().Do(ctx, command)
	for _, event := range events {
		f.announce(s, event)
	}
	f.showStatus(s)
	return s, err
}

func (f *Flow) record(ctx context.Context, event domain.Event) error {
	_, err := f.do(ctx, prflow.Record{Event: event, Now: f.now()})
	return err
}

// alone runs work while nothing else acts for this session, in this process or
// another. An attempt that is open when it starts has therefore been abandoned.
func (f *Flow) alone(ctx context.Context, s agent.Session, work func() error) error {
	if err := f.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer f.turn.Release(1)
	shared := lock.Exclusive(f.engine.LockPath(name, s.ID))
	if err := shared.Wait(ctx); err != nil {
		return err
	}
	defer shared.Release()
	if _, err := f.stream().Load(ctx); err != nil {
		return err
	}
	return work()
}
