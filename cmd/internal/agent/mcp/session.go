package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/agent/dispatch"
	"docket/cmd/internal/engine"
)

// session is the agent.Host of one conversation.
type session struct {
	id       string
	dialect  *dialect
	client   *sdk.ServerSession
	engine   *engine.Engine
	features *dispatch.Dispatcher
	commands []string
	// home is the folder that it started in, and folder where its hooks find it.
	home, folder string
	// gate is the path of the pipe at which shells stop.
	gate string
	// dialog is held while a question is open.
	dialog chan struct{}
	// changed tells the background that there may be an agent to wake.
	changed chan struct{}
	// turns is held while a run begins or ends.
	turns sync.Mutex
	// sections are those of the prompt that the model has been given. They belong to turns.
	sections map[string]string

	// mu guards the fields below. It is never held while a feature runs.
	mu    sync.Mutex
	state agent.Session
	// mute is why no dialog can be answered, if none can.
	mute string
	// running is set from a prompt to the end of its run, whose id is turn.
	running bool
	turn    string
	began   time.Time
	// ending is the outcome of a run whose subagents are still in calls.
	ending string
	// calls holds those in progress, by id, and retry the run's last that was approved and failed.
	calls map[string]*call
	retry *call
	// off holds the tools that are turned off.
	off   map[string]bool
	shell shellEnv
	mail  mailbox
	// witnessed is the last answer that the agent said came from the user.
	witnessed string
	// waiter releases the hook that waits to wake the agent, if one does.
	waiter chan<- []byte
}

func newSession(server *server, e *event) *session {
	d, gate := server.dialect, fmt.Sprint(server.door.path, ".gate", os.Getpid())
	s := &session{
		id: e.Session, dialect: d, client: server.client, engine: server.engine, home: e.Dir, folder: server.Folder, gate: gate,
		dialog: make(chan struct{}, 1), changed: make(chan struct{}, 1), calls: map[string]*call{}, off: map[string]bool{},
		shell: shellEnv{file: server.door.path + ".sh", session: e.Session, gateCommand: gateCommand(d.Name, gate)},
		state: agent.Session{
			ID: e.Session, Dir: e.Dir, Agent: d.Name, HasUI: d.attended(e), Sandboxed: d.sandboxed(e), DialogsOnly: true, NoModels: true,
		},
	}
	s.observe(e)
	s.features = dispatch.New(server.life, s, s.engine, func(host agent.Host) []agent.Feature {
		features := Offered(server.Features(s.engine, host))
		for _, f := range features {
			for _, tool := range f.Tools {
				s.off[tool.Name] = tool.Inactive
			}
			for _, command := range f.Commands {
				s.commands = append(s.commands, command.Name)
			}
		}
		return append(features, agent.Feature{Run: s.watch}, agent.Feature{Run: s.keepGate})
	})
	return s
}

// Offered leaves out the features that these agents cannot have.
func Offered(features []agent.Feature) []agent.Feature {
	return slices.DeleteFunc(features, func(f agent.Feature) bool { return f.NeedsModels })
}

func (s *session) start(ctx context.Context, reason string) error {
	return s.features.Start(ctx, s.now(), reason)
}

func (s *session) stop(ctx context.Context, reason string) {
	s.features.Stop(ctx, reason)
	s.locked(func() { s.release(nil) })
}

func (s *session) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// observe takes from an event what it says of the session.
func (s *session) observe(e *event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Mode != "" {
		s.mute = s.dialect.mute(e)
	}
	if e.Subagent != "" {
		return
	}
	s.state.Model = cmp.Or(e.Model, s.state.Model)
	if e.Tool == "" || strings.HasPrefix(e.Tool, s.dialect.toolPrefix) { // Another tool may have a folder of its own.
		s.state.Dir = cmp.Or(e.Dir, s.state.Dir)
	}
}

func (s *session) now() agent.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.state
	state.Idle = s.idle()
	return state
}

func (s *session) idle() bool { return !s.running && len(s.calls) == 0 }

func (s *session) Session(context.Context) (agent.Session, error) { return s.now(), nil }

// SetTools leaves the tools listed, because Codex reads the list only once.
func (s *session) SetTools(active bool, names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		s.off[name] = !active
	}
}

func (s *session) runTool(ctx context.Context, call agent.ToolCall) (agent.ToolResult, error) {
	var off bool
	s.locked(func() { off = s.off[call.Name] })
	switch now := s.now(); {
	case off && !now.HasUI:
		return agent.ToolResult{}, errors.New(call.Name + " is off: only the user can approve, in a dialog, and this session is headless. Tell the user what is waiting for them")
	case off:
		return agent.ToolResult{}, errors.New(call.Name + " is off until Docket says to use it. Go on without it")
	default:
		return s.features.Tool(ctx, now, call)
	}
}

// Neither agent lets a server show a status, stop a run or reach a model.

func (*session) Status(_, _ string)   {}
func (*session) Progress(_, _ string) {}
func (*session) Abort()               {}

var errNoModels = errors.New("this agent does not share its models")

func (*session) Models(context.Context) ([]agent.Model, error) { return nil, errNoModels }

func (s *session) Select(context.Context, string, string) (agent.Session, error) {
	return s.now(), errNoModels
}

func (*session) Complete(context.Context, agent.Completion) (agent.Answer, error) {
	return agent.Answer{}, errNoModels
}
