package inprocess

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/testkit"
)

// host is the double as one link sees it.
type host struct {
	d    *double
	link *link
}

var errGone = errors.New("the agent is gone")

// locked does work under the double's lock, unless either side has been killed.
func (h host) locked(work func()) error {
	h.d.mu.Lock()
	defer h.d.mu.Unlock()
	if h.d.killed || h.link.dead.Load() {
		return errGone
	}
	work()
	return nil
}

// tell is locked for an instruction that has no answer.
func (h host) tell(work func()) { _ = h.locked(work) }

func (h host) Session(context.Context) (agent.Session, error) {
	return h.d.state(), h.locked(func() {})
}

func (h host) Notify(level agent.Level, text string) {
	if !h.link.dead.Load() {
		h.d.notify(level, text)
	}
}

func (d *double) notify(level agent.Level, text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.options.print {
		fmt.Fprintln(d.stderr, text)
	}
	d.emit(testkit.Args{"type": "extension_ui_request", "method": "notify", "notifyType": level, "message": text})
}

func (h host) Status(key, text string) {
	h.tell(func() {
		h.d.emit(testkit.Args{"type": "extension_ui_request", "method": "setStatus", "statusKey": key, "statusText": text})
	})
}

func (h host) Progress(callID, text string) {
	h.tell(func() {
		h.d.emit(testkit.Args{"type": "tool_execution_update", "toolCallId": callID, "partialResult": text})
	})
}

func (h host) Send(ctx context.Context, m agent.Message) (presence agent.Presence, err error) {
	if ctx.Err() != nil {
		return presence, ctx.Err()
	}
	err = h.locked(func() {
		d := h.d
		if !d.session.find(m.Mark).Stored && (!m.IfIdle || d.run == nil && !d.waking) {
			d.send(m)
		}
		presence = d.session.find(m.Mark)
	})
	return presence, err
}

func (d *double) send(m agent.Message) {
	message := entry{Role: "custom", Kind: m.Kind, Text: m.Text}
	if m.Mark.Field != "" {
		message.Details = map[string]string{m.Mark.Field: m.Mark.Value, "shown": m.Shown, "expanded": m.Expanded}
	}
	switch {
	case m.Wake:
		d.waking = d.waking || m.IfIdle
		d.wake(message)
	case d.run != nil:
		d.run.held = append(d.run.held, message)
	default:
		d.store(message)
	}
}

func (h host) Find(_ context.Context, mark agent.Mark) (presence agent.Presence, err error) {
	err = h.locked(func() { presence = h.d.session.find(mark) })
	return presence, err
}

func (h host) Abort() {
	if !h.link.dead.Load() {
		h.d.abort()
	}
}

func (h host) SetTools(active bool, names ...string) {
	tools := map[string]bool{}
	for _, name := range names {
		tools[name] = active
	}
	h.tell(func() { h.d.store(entry{Tools: tools}) })
}

func (h host) SetEnv(variables map[string]string) {
	h.tell(func() {
		if h.d.variables == nil {
			h.d.variables = map[string]string{}
		}
		maps.Copy(h.d.variables, variables)
	})
}
