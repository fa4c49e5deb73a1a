// Package client plays Pi's part towards a real sidecar, for the demo and for
// tests that need more sessions than real Pi could start in the time.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/agent/pi/sidecar"
	"docket/cmd/internal/engine"
)

// Session is a conversation with an agent. Like Pi's session file, it outlives its sidecars.
type Session struct {
	agent.Session
	// Answer answers dialogs. Without it they go unanswered.
	Answer func(agent.Question) string

	mu       sync.Mutex
	messages []agent.Message
	notes    []string
	env      map[string]string
	grown    chan struct{}
}

// NewSession returns an empty session in dir.
func NewSession(id, dir string) *Session {
	return &Session{
		Session: agent.Session{ID: id, Dir: dir, HasUI: true, Idle: true, Model: "scripted/model", Thinking: "off"},
		grown:   make(chan struct{}),
	}
}

// Messages returns the conversation, and a channel that closes when it grows.
func (s *Session) Messages() ([]agent.Message, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages), s.grown
}

// Notes returns the notifications so far.
func (s *Session) Notes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.notes)
}

// SetIdle says whether the agent is between runs, as it is at first.
func (s *Session) SetIdle(idle bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Idle = idle
}

// Env returns the environment of the agent's commands, given that of the agent.
func (s *Session) Env(base []string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, env := map[string]string{}, slices.Clone(base)
	for _, pair := range base {
		name, value, _ := strings.Cut(pair, "=")
		before[name] = value
	}
	for name, value := range s.env {
		env = append(env, name+"="+strings.Replace(value, "$"+name, before[name], 1))
	}
	return env
}

func (s *Session) now() agent.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Session
}

func (s *Session) serve(_ context.Context, request *jrpc2.Request) (any, error) {
	var params struct{ Args json.RawMessage }
	if err := request.UnmarshalParams(&params); err != nil {
		return nil, err
	}
	var args struct {
		agent.Message
		agent.Question
		Field, Value string
	}
	if err := json.Unmarshal(params.Args, &args); err != nil {
		return nil, err
	}
	if request.Method() == "ask" && s.Answer != nil {
		return agent.Reply{Choice: s.Answer(args.Question)}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch request.Method() {
	case "session":
		return s.Session, nil
	case "find":
		return s.find(agent.Mark{Field: args.Field, Value: args.Value}), nil
	case "send":
		if !s.find(args.Mark).Stored && (s.Idle || !args.IfIdle) {
			s.messages = append(s.messages, args.Message)
			close(s.grown)
			s.grown = make(chan struct{})
		}
		return s.find(args.Mark), nil
	case "notify":
		s.notes = append(s.notes, args.Text)
	case "setEnv":
		return nil, json.Unmarshal(params.Args, &s.env)
	}
	return nil, nil
}

func (s *Session) find(mark agent.Mark) agent.Presence {
	found := mark.Value != "" && slices.ContainsFunc(s.messages, func(m agent.Message) bool { return m.Mark == mark })
	return agent.Presence{Stored: found, OnBranch: found, OnDisk: found}
}

// inOrder takes each notification before whatever follows it, as Pi does and
// jrpc2's client does not.
type inOrder struct {
	channel.Channel
	take func(*jrpc2.Request)
}

func (c inOrder) Recv() ([]byte, error) {
	for {
		line, err := c.Channel.Recv()
		parsed, _ := jrpc2.ParseRequests(line)
		if err != nil || len(parsed) != 1 || parsed[0].ID != "" || parsed[0].Method == "" {
			return line, err
		}
		c.take(parsed[0].ToRequest())
	}
}

// Link is a running sidecar.
type Link struct {
	// Gone closes when the sidecar has ended.
	Gone chan struct{}

	session *Session
	command *exec.Cmd
	rpc     *jrpc2.Client
}

// Connect runs command, which must be `docket sidecar`, and starts the session in it.
func (s *Session) Connect(ctx context.Context, command *exec.Cmd) (*Link, error) {
	link, err := s.Launch(ctx, command)
	if err != nil {
		return nil, err
	}
	return link, link.Start(ctx, "startup")
}

// Launch is Connect without the start.
func (s *Session) Launch(ctx context.Context, command *exec.Cmd) (*Link, error) {
	stdin, inErr := command.StdinPipe()
	stdout, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr, command.Start()); err != nil {
		return nil, fmt.Errorf("start the sidecar: %w", err)
	}
	link := &Link{Gone: make(chan struct{}), session: s, command: command}
	link.rpc = jrpc2.NewClient(inOrder{channel.Line(stdout, stdin), func(request *jrpc2.Request) { _, _ = s.serve(ctx, request) }}, &jrpc2.ClientOptions{
		OnCallback: s.serve,
		OnStop:     func(*jrpc2.Client, error) { close(link.Gone) },
	})
	return link, nil
}

// Start starts the session, for one of the reasons of agent.Feature's Start.
func (l *Link) Start(ctx context.Context, reason string) error {
	return l.Call(ctx, "start", map[string]any{"protocol": sidecar.Protocol, "reason": reason}, new(any))
}

// Call sends a hook and decodes its result.
func (l *Link) Call(ctx context.Context, method string, args, result any) error {
	return l.rpc.CallResult(ctx, method, map[string]any{"session": l.session.now(), "args": args}, result)
}

// Command runs a slash command.
func (l *Link) Command(ctx context.Context, name, args string) error {
	return l.Call(ctx, "command", map[string]string{"name": name, "args": args}, new(any))
}

// Type enters the person's words and reports whether Docket kept them from the model.
func (l *Link) Type(ctx context.Context, text string) (handled bool, err error) {
	err = l.Call(ctx, "input", agent.Input{Text: text, Source: "interactive"}, &handled)
	return handled, err
}

// Tool calls one of Docket's tools as the model would.
func (l *Link) Tool(ctx context.Context, name string, args any) (result agent.ToolResult, err error) {
	err = l.Call(ctx, "tool", map[string]any{"id": engine.NewID("call"), "name": name, "input": args}, &result)
	return result, err
}

// Use plays a call to one of Pi's own tools, which run carries out unless
// Docket blocks it. It returns the reason for a block.
func (l *Link) Use(ctx context.Context, name string, input any, run func()) (blocked string, err error) {
	call := map[string]any{"id": engine.NewID("call"), "name": name, "input": input}
	if err := l.Call(ctx, "beforeTool", call, &blocked); err != nil || blocked != "" {
		return blocked, err
	}
	run()
	return "", l.Call(ctx, "afterTool", call, new(any))
}

// Settle says that the agent has finished a run.
func (l *Link) Settle(ctx context.Context) error {
	return l.Call(ctx, "settled", "completed", new(any))
}

// Close stops the session if the sidecar is still there, and waits for its end.
func (l *Link) Close(ctx context.Context) error {
	err := l.Call(ctx, "stop", "quit", new(any))
	_ = l.rpc.Close() // it only repeats why the stream ended
	return errors.Join(err, l.command.Wait())
}
