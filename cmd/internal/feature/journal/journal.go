// Package journal records what each of the agent's calls changes, as steps that can
// be undone, and tells other features whose the uncommitted changes are.
package journal

import (
	"context"
	"errors"
	"sync"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/command/argv"
	"docket/domain/journal"
	"docket/eventstore"
	"docket/forge/local/locate"
	"docket/forge/local/worktree"
)

// Host is what the feature needs of the agent.
type Host interface {
	agent.Asker
	agent.Teller
	agent.Chat
}

// Journal is the feature's state in one session.
type Journal struct {
	engine *engine.Engine
	host   Host
	steps  *worktree.Journal
	// own holds the names of Docket's tools, whose acts have records of their own.
	own map[string]bool
	// jobBegan wakes the watch on background jobs.
	jobBegan chan struct{}

	// mu is held through each hook, so that calls begin and end in one order.
	mu      sync.Mutex
	session agent.Session
	project string
	turn    journal.Turn
	typed   string
	calls   map[string]*call
	// between records what happens between calls while a job of the agent's lives.
	between *worktree.Recording
	jobs    jobs
	// made holds the steps of this run's calls, by call.
	made map[string][]journal.Step
	// read holds the files that the agent has read lately, from which it may copy.
	read []string
	// recovered is set once what an earlier process left has been settled, and
	// failing while the user knows that nothing is being recorded.
	recovered, failing bool
}

// New returns the feature for one session.
func New(eng *engine.Engine, host Host) *Journal {
	return &Journal{
		engine: eng, host: host, steps: Open(eng), own: map[string]bool{},
		calls: map[string]*call{}, made: map[string][]journal.Step{}, jobBegan: make(chan struct{}, 1),
	}
}

// Open returns the journal in the engine's data folder.
func Open(eng *engine.Engine) *worktree.Journal { return worktree.Open(eng.Paths.Journal(), eng.Now) }

// First returns the hooks that must run before those of other features, which then
// find a call's step recorded.
func (j *Journal) First() agent.Feature {
	return agent.Feature{Start: j.start, Delayed: j.delayed, AfterTool: j.afterTool, Skipped: j.skipped, Settled: j.settled}
}

// Last returns the hooks that must run after those of the others: a call is recorded
// from when all of them have let it through.
func (j *Journal) Last(others []agent.Feature) agent.Feature {
	for _, feature := range others {
		for _, tool := range feature.Tools {
			j.own[tool.Name] = true
		}
	}
	return agent.Feature{
		Subcommands: []agent.Command{{Name: "undo", Description: "Undo one of the agent's steps, or a whole turn", Run: j.undo}},
		Run:         j.run, Stop: j.stop, Input: j.input, Prompt: j.prompt, BeforeTool: j.beforeTool,
	}
}

func (j *Journal) start(_ context.Context, s agent.Session, _ string) error {
	j.session = s
	j.project, _ = locate.Disk{}.Repository(s.Dir)
	return nil
}

// longestPrompt is how much of a prompt each of its steps keeps.
const longestPrompt = 1000

func (j *Journal) input(_ context.Context, _ agent.Session, input agent.Input) (bool, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if input.Queued { // It joins the run in progress.
		j.turn.Prompt = argv.Shorten(j.turn.Prompt+"\n"+input.Text, longestPrompt)
	} else {
		j.typed = argv.Shorten(input.Text, longestPrompt)
	}
	return false, nil
}

func (j *Journal) prompt(context.Context, agent.Session) (map[string]string, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.turn, j.typed = journal.Turn{ID: engine.NewID("turn"), Prompt: j.typed}, ""
	return nil, nil
}

// pruneEvery is how often the store is held against its limits.
const pruneEvery = 10 * time.Minute

func (j *Journal) run(ctx context.Context, _ agent.Session) error {
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { j.watchJobs(ctx) })
	j.note("cannot move the old snapshots", j.steps.MoveSnapshots(ctx, j.project))
	for wait := time.Second; j.engine.Sleep(ctx, wait) == nil; wait = pruneEvery {
		j.note("cannot prune the journal", j.steps.Prune(worktree.Limits))
	}
	return nil
}

func (j *Journal) note(what string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		j.engine.Log().Warn(what, "error", err)
	}
}

// trouble tells the user that recording fails, once for as long as it does.
func (j *Journal) trouble(err error) {
	j.note("cannot record a call", err)
	if err != nil && !j.failing && !errors.Is(err, context.Canceled) {
		j.host.Notify(agent.Error, "Docket cannot record what the agent changes, so it cannot be undone: "+err.Error())
		j.failing = true
	}
}

// Record appends an event about a step to the log.
func Record(ctx context.Context, eng *engine.Engine, step journal.Step, top string, event domain.Event) error {
	stream := engine.Open(eng, journal.Machine, step.ID, eventstore.Scope{Session: step.Session, Repo: top})
	if stepped, ok := event.(journal.Stepped); ok && len(stepped.Prints) == 0 {
		stream = stream.WithoutGit()
	}
	_, _, err := stream.Do(ctx, event)
	return err
}
