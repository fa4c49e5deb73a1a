package sidecar

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/creachadair/jrpc2"

	"docket/cmd/internal/agent"
)

// host is agent.Host over the protocol.
type host struct {
	rpc   *jrpc2.Server
	calls atomic.Int64
}

type fields = map[string]any

// tell sends an instruction that has no answer. It can only fail if Pi is
// gone, and then the sidecar is ending.
func (h *host) tell(method string, args any) {
	_ = h.rpc.Notify(context.Background(), method, fields{"args": args})
}

// ask sends a request, and withdraws it if ctx ends first.
func ask[R any](ctx context.Context, h *host, method string, args any) (result R, err error) {
	call := h.calls.Add(1)
	response, err := h.rpc.Callback(ctx, method, fields{"call": call, "args": args})
	if failure, ok := errors.AsType[*jrpc2.Error](err); ok {
		return result, errors.New(failure.Message)
	} else if err != nil {
		h.tell("cancel", fields{"call": call})
		return result, fmt.Errorf("ask Pi to %s: %w", method, err)
	}
	err = response.UnmarshalResult(&result)
	return result, err
}

func (h *host) Session(ctx context.Context) (agent.Session, error) {
	return ask[agent.Session](ctx, h, "session", nil)
}

func (h *host) Notify(level agent.Level, text string) {
	h.tell("notify", fields{"level": level, "text": text})
}

func (h *host) Status(key, text string) {
	h.tell("status", fields{"key": key, "text": text})
}

func (h *host) Progress(callID, text string) {
	h.tell("progress", fields{"id": callID, "text": text})
}

func (h *host) Send(ctx context.Context, message agent.Message) (agent.Presence, error) {
	return ask[agent.Presence](ctx, h, "send", message)
}

func (h *host) Find(ctx context.Context, mark agent.Mark) (agent.Presence, error) {
	return ask[agent.Presence](ctx, h, "find", mark)
}

func (h *host) SetTools(active bool, names ...string) {
	h.tell("setTools", fields{"active": active, "names": names})
}

func (h *host) SetEnv(variables map[string]string) { h.tell("setEnv", variables) }

func (h *host) Abort() { h.tell("abort", nil) }

func (h *host) Models(ctx context.Context) ([]agent.Model, error) {
	return ask[[]agent.Model](ctx, h, "models", nil)
}

func (h *host) Select(ctx context.Context, model, thinking string) (agent.Session, error) {
	return ask[agent.Session](ctx, h, "select", fields{"model": model, "thinking": thinking})
}

func (h *host) Complete(ctx context.Context, request agent.Completion) (agent.Answer, error) {
	return ask[agent.Answer](ctx, h, "complete", request)
}
