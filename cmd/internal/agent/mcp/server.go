// Package mcp serves Docket's features to Claude Code and Codex.
//
// The agent starts the sidecar as an MCP server, for Docket's tools and dialogs. Its
// hooks reach the same process through a socket. An answer to a dialog comes only on
// the agent's own pipe, so nothing that a hook sends can approve.
package mcp

import (
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/agent/mcp/plugin"
	"docket/cmd/internal/engine"
)

// Under later versions of the protocol a server cannot ask while a tool runs.
var protocolVersions = []string{"2025-11-25", "2025-06-18"}

// Options are what a sidecar is made of.
type Options struct {
	Version string
	// Folder is where hooks find their sidecar.
	Folder string
	// Tools are those of the features.
	Tools []agent.Tool
	// Engine is called once, when the process has the environment of the agent.
	Engine   func() (*engine.Engine, error)
	Features func(*engine.Engine, agent.Host) []agent.Feature
}

type server struct {
	Options
	life context.Context
	// conversations are those with hooks.
	conversations sync.WaitGroup

	mu      sync.Mutex
	client  *sdk.ServerSession
	dialect *dialect
	door    *door
	engine  *engine.Engine
	current *session
}

// Serve speaks MCP until in or ctx ends, and then stops the features.
func Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser, options Options) error {
	life, end := context.WithCancel(ctx)
	s := &server{Options: options, life: life}
	protocol := sdk.NewServer(&sdk.Implementation{Name: plugin.Name, Version: options.Version}, &sdk.ServerOptions{SupportedProtocolVersions: protocolVersions})
	protocol.AddReceivingMiddleware(s.introductions)
	for _, tool := range options.Tools {
		sdk.AddTool(protocol, &sdk.Tool{Name: tool.Name, Title: tool.Label, Description: tool.Description, InputSchema: tool.Parameters}, s.runTool)
	}
	err := protocol.Run(life, &sdk.IOTransport{Reader: in, Writer: out})
	end()
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	return errors.Join(err, s.close(ctx))
}

// introductions opens the socket as soon as it is known what hooks will call it. Codex
// says so through a tool that is not listed, and that its model therefore cannot call.
func (s *server) introductions(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		var err error
		switch params := request.GetParams().(type) {
		case *sdk.InitializeParams:
			if params != nil && params.ClientInfo != nil && strings.HasPrefix(params.ClientInfo.Name, "claude") {
				err = s.listen(request, claude, strconv.Itoa(os.Getppid()))
			}
		case *sdk.CallToolParamsRaw:
			if params != nil && params.Name == plugin.Introduction {
				thread, _ := params.Meta["threadId"].(string)
				return &sdk.CallToolResult{Content: []sdk.Content{}}, s.listen(request, codex, thread)
			}
		}
		if err != nil {
			return nil, err
		}
		return next(ctx, method, request)
	}
}

func (s *server) runTool(ctx context.Context, request *sdk.CallToolRequest, _ map[string]any) (_ *sdk.CallToolResult, _ any, err error) {
	defer engine.Recover(request.Params.Name, &err)
	current := s.session()
	if current == nil {
		return nil, nil, errors.New("no hook of Docket's has run in this session, so its tools cannot. Tell the user to run `docket doctor`")
	}
	id, _ := request.Params.Meta[current.dialect.callID].(string)
	result, err := current.runTool(ctx, agent.ToolCall{ID: id, Name: request.Params.Name, Input: request.Params.Arguments})
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: result.Text}}, IsError: result.Failed}, nil, err
}

func (s *server) session() *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// sessionOf returns the session that an event belongs to, and starts it if need be. After
// /clear or /resume, Claude Code goes on with the same sidecar under another id.
func (s *server) sessionOf(e *event) (_ *session, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && (s.current.id == e.Session || !e.opens()) {
		return s.current, nil
	}
	if s.engine == nil {
		inherit(e.env)
		if s.engine, err = s.Engine(); err != nil {
			return nil, err
		}
	}
	reason := e.startReason()
	if s.current != nil {
		s.current.stop(s.life, reason)
	}
	s.current = newSession(s, e)
	if err := s.current.start(s.life, reason); err != nil {
		s.current = nil
		return nil, err
	}
	return s.current, nil
}

func (s *server) close(ctx context.Context) (err error) {
	s.mu.Lock()
	if s.door != nil {
		err = s.door.close()
	}
	s.mu.Unlock()
	s.conversations.Wait()
	if s.current != nil {
		s.current.stop(ctx, "quit")
	}
	if s.engine != nil {
		err = errors.Join(err, s.engine.Close())
	}
	return err
}
