// Package guard gates the agent's commands: the text of each tool call, and
// through the shims whatever git, gh and glab its scripts then run.
package guard

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/shim"
	"docket/cmd/internal/shim/channel"
	"docket/domain/command/classify"
	"docket/domain/guard"
)

// Herald tells the mode of the run in progress, or "".
type Herald interface{ Mode() string }

// Flow tells the PR flow's grant, or nil.
type Flow interface {
	Grant(ctx context.Context) (*guard.Grant, error)
}

// Host is what the feature needs of the agent.
type Host interface {
	agent.Asker
	agent.Teller
	agent.Toolbox
}

// Guard is the feature's state in one session.
type Guard struct {
	engine *engine.Engine
	host   Host
	herald Herald
	flow   Flow

	mode  guard.Mode
	shims *channel.Channel
	// dialog is held while a question is on screen.
	dialog chan struct{}

	mu sync.Mutex
	// calls holds the shell calls in progress by id: nil for one with no record.
	calls map[string]*permit
	// failures holds when allowed commands failed. It lives in memory because an
	// approval ends with its process.
	failures map[invocation]time.Time
	// jobs holds the allowed background acts that have yet to start.
	jobs []job
}

// job is a background act, and when its command returned.
type job struct {
	act  classify.Act
	left time.Time
}

// invocation identifies a command for a retry.
type invocation struct{ command, dir string }

// New returns the feature for one session.
func New(eng *engine.Engine, host Host, herald Herald, flow Flow) *Guard {
	return &Guard{
		engine: eng, host: host, herald: herald, flow: flow,
		dialog: make(chan struct{}, 1), calls: map[string]*permit{}, failures: map[invocation]time.Time{},
	}
}

// Feature returns what it adds to the agent.
func (g *Guard) Feature() agent.Feature {
	return agent.Feature{
		Start: g.start, Run: g.run, Stop: g.abandonCalls,
		BeforeTool: g.beforeTool, AfterTool: g.afterTool, Settled: g.abandonCalls,
	}
}

// start puts the shims in place in every mode, because Herald needs them.
func (g *Guard) start(_ context.Context, s agent.Session, _ string) error {
	var badMode, err error
	g.mode, badMode = guard.ParseMode(g.engine.Getenv(classify.ModeVariable))
	if g.shims, err = channel.Open(g.engine.Paths.Shims(), s.Dir, g.mode != guard.Guarding); err != nil {
		return errors.Join(badMode, fmt.Errorf("git inside scripts is not guarded: %w; run `docket doctor`", err))
	}
	g.host.SetEnv(g.shims.Env)
	return badMode
}

func (g *Guard) run(ctx context.Context, s agent.Session) error {
	if g.shims == nil {
		return nil
	}
	go channel.Retire(g.engine.Paths.Shims(), g.engine.Now().AddDate(0, 0, -7))
	return g.shims.Serve(ctx, func(ctx context.Context, q shim.Question) (func(string), error) {
		return g.judgeScript(ctx, s, q)
	})
}
