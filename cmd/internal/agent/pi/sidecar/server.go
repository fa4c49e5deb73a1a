// Package sidecar serves Docket's features to one Pi session over JSON-RPC 2.0,
// one message to a line. docs/protocol.md describes the messages.
package sidecar

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/handler"
	"golang.org/x/sync/semaphore"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
)

// Protocol is the version of the messages. Both ends come from one binary, so
// they differ only when Docket is upgraded under a running Pi.
const Protocol = 1

// stopTimeout bounds the features' clean-up, so that Pi can always quit.
const stopTimeout = 20 * time.Second

// The calls in progress are bounded in number and in size.
const (
	maxCalls     = 1000
	maxCallBytes = 2 * MaxMessage
)

// Features builds the features of a session around its host.
type Features func(agent.Host) []agent.Feature

type server struct {
	host     *host
	features []agent.Feature
	// room is what is left of maxCallBytes.
	room *semaphore.Weighted

	// life ends when the session does.
	life       context.Context
	endLife    context.CancelFunc
	background sync.WaitGroup

	// lifecycle is held while the session starts or stops.
	lifecycle sync.Mutex
	// session is nil before the start and after the stop.
	session *agent.Session
}

// Serve speaks the protocol until in or ctx ends, and then stops the features
// if Pi has not already done so.
func Serve(ctx context.Context, in io.Reader, out io.Writer, features Features) error {
	s := &server{host: &host{}, room: semaphore.NewWeighted(maxCallBytes)}
	s.features = features(s.host)
	s.life, s.endLife = context.WithCancel(ctx)
	defer s.endLife()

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
	s.stop(ctx, "lost")
	return err
}

func (s *server) methods() handler.Map {
	return handler.Map{
		"start":      method(s.start),
		"stop":       hook(s, s.onStop),
		"input":      hook(s, s.onInput),
		"prompt":     hook(s, s.onPrompt),
		"beforeTool": hook(s, s.onBeforeTool),
		"afterTool":  hook(s, s.onAfterTool),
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
		return run(ctx, p.Session, p.Args)
	}
}

// hook is a method that needs a running session.
func hook[A any](s *server, run func(context.Context, agent.Session, A) (any, error)) jrpc2.Handler {
	return s.bounded(method(func(ctx context.Context, session agent.Session, args A) (any, error) {
		s.lifecycle.Lock()
		running := s.session != nil && s.session.ID == session.ID
		s.lifecycle.Unlock()
		if !running {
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

type startArgs struct {
	Protocol int    `json:"protocol"`
	Reason   string `json:"reason"`
}

func (s *server) start(ctx context.Context, session agent.Session, args startArgs) (any, error) {
	s.lifecycle.Lock()
	defer s.lifecycle.Unlock()
	switch {
	case args.Protocol != Protocol:
		return nil, fmt.Errorf("the extension speaks protocol %d and the sidecar %d; run `docket install`, then /reload", args.Protocol, Protocol)
	case s.session != nil || s.life.Err() != nil:
		return nil, errors.New("a sidecar serves one session, and this one has had its start")
	case session.ID == "" || session.Dir == "":
		return nil, errors.New("start needs the session's id and dir")
	}
	s.session = &session
	var errs []error
	for _, f := range s.features {
		if f.Start != nil {
			errs = append(errs, f.Start(ctx, session, args.Reason))
		}
	}
	s.report(errs...)
	for _, f := range s.features {
		if f.Run != nil {
			s.background.Go(func() {
				if err := s.run(f, session); s.life.Err() == nil {
					s.report(err)
				}
			})
		}
	}
	return nil, nil
}

func (s *server) run(f agent.Feature, session agent.Session) (err error) {
	defer engine.Recover("work in the background", &err)
	return f.Run(s.life, session)
}

func (s *server) stop(ctx context.Context, reason string) {
	s.endLife()
	s.lifecycle.Lock()
	session := s.session
	s.session = nil
	s.lifecycle.Unlock()
	if session == nil {
		return
	}
	s.background.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	for _, f := range s.features {
		if f.Stop != nil {
			s.report(f.Stop(ctx, *session, reason))
		}
	}
}

func (s *server) cancel(_ context.Context, _ agent.Session, id json.RawMessage) (any, error) {
	s.host.rpc.CancelRequest(string(id))
	return nil, nil
}

// report shows errors to the person, each once: a broken log fails every
// feature in the same words.
func (s *server) report(errs ...error) {
	shown := map[string]bool{}
	for _, err := range errs {
		if err == nil || errors.Is(err, context.Canceled) || shown[err.Error()] {
			continue
		}
		shown[err.Error()] = true
		if domain.RefusalCode(err) != "" {
			s.host.Notify(agent.Warning, err.Error())
		} else {
			s.host.Notify(agent.Error, "Docket: "+err.Error())
		}
	}
}
