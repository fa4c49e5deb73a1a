package inprocess

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/testkit"
)

// command is a line of Pi's RPC protocol.
type command struct {
	Type, ID                   string
	Message, StreamingBehavior string
	Images                     []any
	Command                    string
	Provider, ModelID, Level   string
	Value                      string
	Cancelled                  bool
}

func (d *double) serve() {
	for decoder := json.NewDecoder(d.input); ; {
		var c command
		if decoder.Decode(&c) != nil {
			return
		}
		d.work.Go(func() { d.obey(c) })
	}
}

func (d *double) obey(c command) {
	switch c.Type {
	case "prompt":
		d.prompt(c)
	case "extension_ui_response":
		d.closeDialog(c)
	case "get_state":
		d.respond(c, d.describe(), nil)
	case "abort":
		d.abort()
		d.awaitIdle()
		d.respond(c, nil, nil)
	case "bash":
		d.respond(c, testkit.Args{"output": d.shell(d.life, c.Command, d.environment()).Text}, nil)
	case "new_session":
		d.switchSession("new", func() *session { return newSession(d.world) })
		d.respond(c, nil, nil)
	case "clone":
		d.switchSession("fork", func() *session { return d.session.fork(d.world) })
		d.respond(c, nil, nil)
	case "set_model":
		d.choose(c.Provider+"/"+c.ModelID, defaultThinking)
		d.respond(c, nil, nil)
	case "set_thinking_level":
		d.choose("", c.Level)
		d.respond(c, nil, nil)
	default:
		d.respond(c, nil, fmt.Errorf("%s needs real Pi: use testkit.New", c.Type))
	}
}

// emit writes a line. The caller holds the lock, so lines keep the order of what they tell.
func (d *double) emit(line testkit.Args) {
	if !d.options.print && !d.killed {
		_ = json.NewEncoder(d.out).Encode(line) // only the end of the process closes it
	}
}

func (d *double) show(line testkit.Args) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.emit(line)
}

func (d *double) respond(c command, data any, err error) {
	line := testkit.Args{"type": "response", "id": c.ID, "data": data}
	if err != nil {
		line["error"] = err.Error()
	}
	d.show(line)
}

func (d *double) describe() testkit.Args {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.session
	_, model, _ := strings.Cut(s.model, "/")
	return testkit.Args{"sessionId": s.id, "sessionFile": s.file, "isStreaming": d.run != nil,
		"thinkingLevel": s.thinking, "model": testkit.Args{"id": model}}
}

func (d *double) switchSession(reason string, next func() *session) {
	d.abort()
	d.awaitIdle()
	d.disconnect(reason)
	d.mu.Lock()
	d.session = next()
	d.mu.Unlock()
	d.connect(reason)
}

// prompt takes what the user has typed. A command skips the input hook.
func (d *double) prompt(c command) {
	d.settling.Lock()
	d.settling.Unlock() //nolint:staticcheck // it only waits
	name, args, _ := strings.Cut(c.Message, " ")
	handled := false
	d.hook(d.life, func(ctx context.Context, l *link, s agent.Session) {
		if slices.ContainsFunc(l.commands, func(command agent.Command) bool { return "/"+command.Name == name }) {
			handled = l.Command(ctx, s, name[1:], args) == nil
			return
		}
		source := map[bool]string{false: "rpc", true: "interactive"}[d.options.print]
		handled = l.Input(ctx, s, agent.Input{Text: c.Message, Source: source, Queued: !s.Idle && c.StreamingBehavior != "", Images: len(c.Images)})
	})
	if handled {
		d.respond(c, nil, nil)
	} else {
		d.respond(c, nil, d.submit(entry{Role: "user", Text: c.Message}, c.StreamingBehavior))
	}
}

func (d *double) submit(message entry, behavior string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.run == nil, behavior == "followUp":
		d.wake(message)
	case behavior == "steer":
		d.run.steering = append(d.run.steering, message)
	default:
		return errors.New("the agent is already processing: give a streamingBehavior")
	}
	return nil
}
