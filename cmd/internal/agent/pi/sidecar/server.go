// Package sidecar serves Docket's features to one Pi session over JSON-RPC 2.0,
// one message to a line. docs/protocol.md describes the messages.
package sidecar

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/handler"
	"golang.org/x/sync/semaphore"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/agent/dispatch"
	"docket/cmd/internal/engine"
)

// Protocol is the version of the messages. Both ends come from one binary, so
// they differ only when Docket is upgraded under a running Pi.
const Protocol = 2

// The calls in progress are bounded in number and in size.
const (
	maxCalls     = 1000
	maxCallBytes = 2 * MaxMessage
)

type server struct {
	host     *host
	features *dispatch.Dispatcher
	// room is what is left of maxCallBytes.
	room *semaphore.Weighted
}

// Serve speaks the protocol until in or ctx ends, and then stops the features
// if Pi has not already done so.
func Serve(ctx context.Context, in io.Reader, out io.Writer, eng *engine.Engine, features dispatch.Features) error {
	s := &server{host: &host{}, room: semaphore.NewWeighted(maxCallBytes)}
	s.features = dispatch.New(ctx, s.host, eng, features)

	// Handlers wait for dialogs and git, not for processors. Those beyond
	// maxCalls are there to refuse and to cancel.
	s.host.rpc = jrpc2.NewServer(s.methods(), &jrpc2.ServerOptions{AllowPush: true, DisableBuiltin: true, Concurrency: maxCalls + 24})
	s.host.rpc.Start(newLines(in, out))
	ended := make(chan error, 1)
	go func() { ended <- s.host.rpc.Wait() }()

	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
		s.host.rpc.Stop()
	}
	s.features.Stop(ctx, "lost")
	return err
}

func (s *server) methods() handler.Map {
	return handler.Map{
		"start":      method(s.onStart),
		"stop":       hook(s, s.onStop),
		"input":      hook(s, s.onInput),
		"prompt":     hook(s, s.onPrompt),
		"beforeTool": hook(s, s.onBeforeTool),
		"afterTool":  hook(s, s.onAfterTool),
		"skipped":    hook(s, s.onSkipped),
		"settled":    hook(s, s.onSettled),
		"navigated":  hook(s, s.onNavigated),
		"selected":   hook(s, s.onSelected),
		"tool":       hook(s, s.onTool),
		"command":    hook(s, s.onCommand),
		"cancel":     method(s.cancel),
	}
}

// params is the shape of every request from Pi.
type params[A any] struct {
	Session agent.Session `json:"session"`
	Args    A             `json:"args"`
}

// method decodes a request for run, and keeps a panic from ending the process.
func method[A any](run func(context.Context, agent.Session, A) (any, error)) jrpc2.Handler {
	return func(ctx context.Context, request *jrpc2.Request) (result any, err error) {
		defer engine.Recover(request.Method(), &err)
		var p params[A]
		if err := request.UnmarshalParams(&p); err != nil {
			return nil, err
		}
		p.Session.Agent = "pi"
		return run(ctx, p.Session, p.Args)
	}
}

// hook is a method that needs a running session.
func hook[A any](s *server, run func(context.Context, agent.Session, A) (any, error)) jrpc2.Handler {
	return s.bounded(method(func(ctx context.Context, session agent.Session, args A) (any, error) {
		if !s.features.Serves(session.ID) {
			return nil, errors.New("that session is not running here; send start first")
		}
		return run(ctx, session, args)
	}))
}

// bounded refuses a call for which there is no room.
func (s *server) bounded(next jrpc2.Handler) jrpc2.Handler {
	return func(ctx context.Context, request *jrpc2.Request) (any, error) {
		size := int64(max(len(request.ParamString()), maxCallBytes/maxCalls))
		if !s.room.TryAcquire(size) {
			return nil, fmt.Errorf("too many calls are in progress: the limit is %d, or %d MiB; try again when some have ended", maxCalls, maxCallBytes>>20)
		}
		defer s.room.Release(size)
		return next(ctx, request)
	}
}

func (s *server) cancel(_ context.Context, _ agent.Session, id json.RawMessage) (any, error) {
	s.host.rpc.CancelRequest(string(id))
	return nil, nil
}
