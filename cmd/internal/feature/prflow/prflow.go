// Package prflow runs the PR flow: it notices the first change, asks for
// the grant, publishes, keeps the time, and merges when domain/prflow says so.
package prflow

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/executor"
	"docket/cmd/internal/feature/herald"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/step"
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

// Keeper keeps the flows of one session, or for docket serve those whose sessions are closed.
type Keeper struct {
	// Confirm returns nil if the user allows a step that a rule asks about.
	Confirm func(context.Context, *policy.Question) error

	engine  *engine.Engine
	host    Host
	herald  *herald.Herald
	journal Journal
	authors Authors
	poller  *engine.Poller
	// session is as it was at its start, and own is its stream.
	session agent.Session
	own     *stream
	// presence is held from the session's first flow on, and keeps others from its flows.
	presence *lock.Lock
	// turn is held by whatever acts in the session, since its flows share working trees.
	turn *semaphore.Weighted
	// glances bounds the polls in progress.
	glances *semaphore.Weighted
	// rulesByClone holds each *forgeRules.
	rulesByClone sync.Map

	// mu guards the fields below, and those of the flows. It is never held during I/O.
	mu sync.Mutex
	// flows are oldest first. The list is replaced, never changed.
	flows  []*Flow
	actors map[string]*executor.Actor
	choice choice
	// trees holds, by top folder, the working trees that have changed while no flow was at work in them.
	trees map[string]tree
	// lastTop is the working tree that the agent changed last.
	lastTop string
	// firstSubject is for the next flow's first commit. The agent has given it, or it is from the user's prompt.
	// If the agent has, topic is made of it for the branch's name.
	firstSubject, topic string
	// notes wait for the next tool result.
	notes []string
	// said holds what has been said once and is not to be said again.
	said       map[string]bool
	statusLine string
	// withdraw closes the latest question.
	withdraw context.CancelFunc
	// holdsUsersCommits is as of the start of the agent's latest command.
	holdsUsersCommits bool
	runs              []run
	// earlier is the agent's uncommitted work as it was when the agent last stopped, if flows were stacked.
	earlier *step.Commit
}

// New returns the feature for one session.
func New(eng *engine.Engine, host Host, herald *herald.Herald, journal Journal) *Keeper {
	return &Keeper{
		engine: eng, host: host, herald: herald, journal: journal, authors: journal,
		turn: semaphore.NewWeighted(1), glances: semaphore.NewWeighted(glancesAtOnce),
		actors: map[string]*executor.Actor{}, trees: map[string]tree{}, said: map[string]bool{}, withdraw: func() {},
	}
}

// Feature returns what it adds to the agent.
func (k *Keeper) Feature() agent.Feature {
	return agent.Feature{
		Tools: []agent.Tool{k.tool()},
		Commands: []agent.Command{{
			Name: name, Description: "Carry each change through a pull request: on, off, status, hold, release, merge, include or take",
			Completions: []string{"on", "off", "status", "hold", "release", "merge", "include", "take"}, Run: k.command,
		}},
		Flags: flags(), MessageKinds: []string{name},
		Start: k.start, Run: k.run, Stop: k.stop, Input: k.hear,
		Prompt: k.prompt, BeforeTool: k.beforeTool, AfterTool: k.afterTool, Settled: k.settled,
	}.With(advice)
}

// Grant returns what the user has allowed for the flow in hand, or nil. It reads
// the log, because another process may have ended the grant.
func (k *Keeper) Grant(ctx context.Context) (*policy.Grant, error) {
	f := k.inHand(ctx)
	if f == nil {
		return nil, nil
	}
	s, err := f.log.Load(ctx)
	if err != nil || !f.running(s) || s.Expired(k.now()) {
		return nil, err
	}
	grant := s.Allowance()
	k.locked(func() { grant.UsersCommits = k.holdsUsersCommits })
	return grant, nil
}

// served reports whether this is docket serve, which has no agent and leaves working trees alone.
func (k *Keeper) served() bool { return k.session.ID == "" }

func (k *Keeper) inHerald() bool { return !k.served() && k.herald.Mode() != "" }

func (k *Keeper) now() time.Time { return k.engine.Now().UTC() }

// locked runs change under mu.
func (k *Keeper) locked(change func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change()
}

// enter returns the actor for the working tree with that top folder.
func (k *Keeper) enter(ctx context.Context, top string) (actor *executor.Actor, _ error) {
	k.locked(func() { actor = k.actors[top] })
	if actor != nil {
		return actor, nil
	}
	repo, err := git.Open(ctx, top)
	if err != nil {
		return nil, err
	} else if k.served() {
		repo = repo.WithoutHooks()
	}
	actor = executor.New(k.engine, repo)
	k.locked(func() { k.actors[top] = actor })
	return actor, nil
}

// remember runs a command on the session's own stream, about the working tree around dir.
func (k *Keeper) remember(ctx context.Context, dir string, command prflow.Command) error {
	_, _, err := k.own.From(eventstore.Scope{Session: k.session.ID, Repo: git.TopAround(dir)}).Do(ctx, command)
	if err == nil {
		_, err = k.own.Load(ctx)
	}
	return err
}

// inTurn runs work while nothing else acts in the session.
func (k *Keeper) inTurn(ctx context.Context, work func() error) error {
	if k.served() {
		return work()
	}
	if err := k.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer k.turn.Release(1)
	return work()
}
