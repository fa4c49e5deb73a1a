// Package guard gates the agent's commands: the text of each tool call, and
// through the shims whatever git and forge programs its scripts then run.
package guard

import (
	"context"
	"errors"
	"sync"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/rules"
	"docket/cmd/internal/shim"
	"docket/cmd/internal/shim/channel"
	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/policy"
	"docket/eventstore"
	"docket/forge/local/git"
)

// Herald tells the mode of the run in progress, or "".
type Herald interface{ Mode() string }

// Flow tells what the PR flow may do.
type Flow interface {
	// Grant is nil without a flow.
	Grant(ctx context.Context) (*policy.Grant, error)
}

// Host is what the feature needs of the agent.
type Host interface {
	agent.Asker
	agent.Teller
	agent.Toolbox
}

// Guard is the feature's state in one session.
type Guard struct {
	*surveyor
	host    Host
	herald  Herald
	flow    Flow
	journal Journal

	session agent.Session
	mode    policy.Mode
	shims   *channel.Channel
	// allowed holds the session's permissions.
	allowed *engine.Stream[[]policy.Permission, domain.Event]
	// dialog is held while a question is open.
	dialog chan struct{}

	mu      sync.Mutex
	permits policy.Permits
	// calls holds those in progress, by id.
	calls map[string]*call
	// unshimmed holds the gits that their hook was let through for, until they end.
	unshimmed map[shim.Process]*command
	// adopted holds the commands of a sidecar that died in this run.
	adopted []note
	// ending reports whether the session is over, which its commands may not be.
	ending func() bool
	// said holds the problems that the person has been told of.
	said map[string]bool
}

// New returns the feature for one session.
func New(eng *engine.Engine, host Host, herald Herald, flow Flow, journal Journal) *Guard {
	return &Guard{
		surveyor: &surveyor{engine: eng, rules: rules.New(eng), owners: journal}, host: host, herald: herald, flow: flow, journal: journal,
		dialog: make(chan struct{}, 1), calls: map[string]*call{}, unshimmed: map[shim.Process]*command{}, said: map[string]bool{},
		ending: func() bool { return false },
	}
}

// Feature returns what it adds to the agent.
func (g *Guard) Feature() agent.Feature {
	return agent.Feature{
		Subcommands: []agent.Command{{Name: "allowed", Description: "List what runs unasked, and revoke it", Run: g.showAllowed}},
		Start:       g.start, Run: g.run, Stop: g.stop,
		BeforeTool: g.beforeTool, AfterTool: g.afterTool, Skipped: g.skipped, Settled: g.settled,
	}
}

func (g *Guard) start(ctx context.Context, s agent.Session, reason string) error {
	var badMode, err error
	g.mode, badMode = policy.ParseMode(g.engine.Getenv(classify.ModeVariable))
	g.session = s
	g.allowed = engine.Open(g.engine, policy.Sessions, s.ID, eventstore.Scope{Session: s.ID})
	if top := git.TopAround(s.Dir); top != "" {
		g.rules.Watch(top)
	}
	if reason == "restart" { // The sidecar before this one may have died in a call.
		_, err = g.rules.Note(ctx, true)
	}
	if reason == "restart" && !s.Idle { // Once the run is over, a commit may be the user's.
		g.adopt()
	}
	return errors.Join(badMode, err, g.openShims(s))
}

func (g *Guard) run(ctx context.Context, s agent.Session) error {
	g.mu.Lock()
	g.ending = func() bool { return ctx.Err() != nil }
	g.mu.Unlock()
	SettleAbandoned(ctx, g.engine)
	return g.serveShims(ctx, s)
}

func (g *Guard) stop(ctx context.Context, s agent.Session, _ string) error {
	return g.settled(ctx, s, "aborted")
}

// tellOnce shows each problem the first time that it comes up.
func (g *Guard) tellOnce(problems ...string) {
	for _, problem := range problems {
		g.mu.Lock()
		said := g.said[problem]
		g.said[problem] = true
		g.mu.Unlock()
		if !said {
			g.host.Notify(agent.Warning, "Docket: "+problem)
		}
	}
}
