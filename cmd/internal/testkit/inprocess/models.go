package inprocess

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/testkit"
)

const defaultThinking = "low"

// catalog is what Pi makes of testkit.Model.
var catalog = []agent.Model{
	{Name: "mock/main", ContextWindow: 128000, LoggedIn: true},
	{Name: "mock/vendor/fast", ContextWindow: 128000, LoggedIn: true},
	{Name: "mock/small", ContextWindow: 8000, LoggedIn: true},
	{Name: "locked/model", ContextWindow: 128000},
}

func usable(name string) bool {
	return slices.ContainsFunc(catalog, func(m agent.Model) bool { return m.Name == name && m.LoggedIn })
}

// levelFor returns the nearest thinking level that the model has.
func levelFor(model, wanted string) string {
	switch {
	case model != "mock/main":
		return "off"
	case wanted == "xhigh", wanted == "max":
		return "high"
	}
	return wanted
}

func newRequest(ctx context.Context, model string, messages ...string) testkit.Request {
	_, id, _ := strings.Cut(model, "/")
	return testkit.Request{Context: ctx, Model: id, Messages: messages}
}

// selectModel returns the settings that have changed. The caller holds the lock.
func (d *double) selectModel(model, thinking string) (changed []string) {
	s := d.session
	if !usable(model) {
		model = s.model
	}
	thinking = levelFor(model, cmp.Or(thinking, s.thinking))
	if thinking != s.thinking {
		changed = append(changed, "thinking")
	}
	if model != s.model {
		changed = append(changed, "model")
	}
	d.store(entry{Model: model, Thinking: thinking})
	return changed
}

// choose is the user's own choice, of which Docket hears.
func (d *double) choose(model, thinking string) {
	d.mu.Lock()
	changed := d.selectModel(model, thinking)
	d.mu.Unlock()
	for _, setting := range changed {
		d.hook(d.life, func(ctx context.Context, l *link, s agent.Session) { l.Selected(ctx, s, setting) })
	}
}

func (h host) Models(context.Context) ([]agent.Model, error) { return slices.Clone(catalog), nil }

func (h host) Select(_ context.Context, model, thinking string) (agent.Session, error) {
	err := h.locked(func() { h.d.selectModel(model, thinking) })
	return h.d.state(), err
}

func (h host) Complete(ctx context.Context, request agent.Completion) (agent.Answer, error) {
	if !usable(request.Model) {
		return agent.Answer{}, fmt.Errorf("no API key for %s", request.Model)
	}
	reply, _ := h.d.world.Model.Answer(newRequest(ctx, request.Model, request.System, request.Prompt))
	if reply.Status != 0 {
		return agent.Answer{}, fmt.Errorf("%d: scripted failure", reply.Status)
	}
	return agent.Answer{Text: reply.Text, Usage: json.RawMessage(`{"input":100,"output":10,"totalTokens":110}`)}, ctx.Err()
}
