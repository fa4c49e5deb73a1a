package inprocess

import (
	"context"
	"slices"
	"strings"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/testkit"
)

// Ask shows what an RPC client of Pi's gets: a select, or an input.
func (h host) Ask(ctx context.Context, q agent.Question) (agent.Reply, error) {
	lines := append([]string{q.Title}, q.Warnings...)
	if q.Detail != "" {
		lines = append(lines, "", q.Detail, "")
	}
	var labels []string
	for _, option := range q.Options {
		labels = append(labels, option.Label)
	}
	reply, err := h.dialog(ctx, strings.Join(lines, "\n"), labels, q.Timeout)
	if err != nil || len(labels) == 0 || reply.Text == "" {
		return reply, err
	}
	chosen := slices.Index(labels, reply.Text)
	if chosen < 0 {
		return agent.Reply{Dismissed: true}, nil
	}
	var more agent.Reply
	if prompt := q.Options[chosen].Asks; prompt != "" {
		more, err = h.dialog(ctx, prompt, nil, 0)
	}
	return agent.Reply{Choice: reply.Text, Text: more.Text}, err
}

// dialog returns the answer as Text.
func (h host) dialog(ctx context.Context, title string, options []string, timeout time.Duration) (agent.Reply, error) {
	if h.d.options.print {
		return agent.Reply{}, nil
	}
	id, answered := engine.NewID("dialog"), make(chan command, 1)
	line := testkit.Args{"type": "extension_ui_request", "id": id, "method": "input", "title": title, "timeout": timeout.Milliseconds()}
	if len(options) > 0 {
		line["method"], line["options"] = "select", options
	}
	err := h.locked(func() {
		h.d.dialogs[id] = answered
		h.d.emit(line)
	})
	if err != nil {
		return agent.Reply{}, err
	}
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case c := <-answered:
		return agent.Reply{Text: c.Value, Dismissed: c.Cancelled}, nil
	case <-expired:
		return agent.Reply{}, nil
	case <-ctx.Done():
		return agent.Reply{}, ctx.Err()
	}
}

func (d *double) closeDialog(c command) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if answered, open := d.dialogs[c.ID]; open {
		delete(d.dialogs, c.ID)
		answered <- c
	}
}

// Expire ends a dialog of the double's as its timeout would, without the wait.
func Expire(pi *testkit.Pi, dialog testkit.Output) {
	pi.Send(testkit.Args{"type": "extension_ui_response", "id": dialog.ID})
}
