package mcp

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/agent/mcp/plugin"
	"docket/domain"
)

// The options of a page that is not the last.
const (
	giveUp   = "Cancel"
	nextPage = "Show the rest"
)

// lineBreak stands for one in text to edit. A field has one line, and Claude Code spoils any more.
const lineBreak = "↵"

var (
	errUnwitnessed = errors.New("something other than the user answered it, such as an Elicitation hook, and that approves nothing; `docket doctor` looks for the cause")
	errNoChoice    = errors.New("it was accepted with nothing chosen, which approves nothing")
)

// Ask counts only a choice that the user made. The field is required and has no default,
// and the first option refuses, because some modes accept a form without looking.
func (s *session) Ask(ctx context.Context, q agent.Question) (agent.Reply, error) {
	if err := s.canAsk(); err != nil {
		return agent.Reply{}, err
	}
	select {
	case s.dialog <- struct{}{}:
		defer func() { <-s.dialog }()
	case <-ctx.Done():
		return agent.Reply{}, ctx.Err()
	}
	if s.isOpen(q.Call) && s.now().Sandboxed {
		q.Warnings = append(slices.Clip(q.Warnings), "If you allow it, it may run outside the sandbox.")
	}
	lines, whole := linesOf(q)
	reply, err := s.converse(ctx, q, s.dialect.lay(lines))
	s.locked(func() {
		if c := s.calls[q.Call]; c != nil {
			c.approved, c.repeats = whole && optionOf(q, reply.Choice).Approves, false
		}
	})
	return reply, err
}

func (s *session) canAsk() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.state.HasUI {
		return errors.New("this session is headless, so nobody can answer")
	} else if s.mute != "" {
		return errors.New(s.mute)
	}
	return nil
}

func optionOf(q agent.Question, label string) agent.Option {
	if i := slices.IndexFunc(q.Options, func(option agent.Option) bool { return option.Label == label }); i >= 0 {
		return q.Options[i]
	}
	return agent.Option{}
}

func (s *session) converse(ctx context.Context, q agent.Question, forms []form) (agent.Reply, error) {
	last := len(forms) - 1
	for _, page := range forms[:last] {
		if reply, err := s.choose(ctx, page, agent.Choices(giveUp, nextPage), q.Timeout); reply.Choice != nextPage {
			return agent.Reply{Dismissed: reply != agent.Reply{}}, err
		}
	}
	if len(q.Options) == 0 {
		forms[last].draft = strings.ReplaceAll(q.Draft, "\n", lineBreak)
		reply, err := s.elicit(ctx, forms[last], nil, q.Timeout)
		reply.Text = strings.ReplaceAll(reply.Text, lineBreak, "\n")
		return reply, err
	}
	reply, err := s.choose(ctx, forms[last], q.Options, q.Timeout)
	if asks := optionOf(q, reply.Choice).Asks; asks != "" {
		more, _ := s.elicit(ctx, form{message: []string{asks}}, nil, 0) // The choice stands without it.
		reply.Text = more.Text
	}
	return reply, err
}

func (s *session) choose(ctx context.Context, f form, options []agent.Option, timeout time.Duration) (agent.Reply, error) {
	options = slices.Concat(
		slices.DeleteFunc(slices.Clone(options), func(option agent.Option) bool { return option.Approves }),
		slices.DeleteFunc(slices.Clone(options), func(option agent.Option) bool { return !option.Approves }))
	labels := make([]string, len(options))
	for i, option := range options {
		labels[i] = domain.Isolate(domain.OneLine(option.Label))
	}
	reply, err := s.elicit(ctx, f, labels, timeout)
	if i := slices.Index(labels, reply.Text); i >= 0 {
		return agent.Reply{Choice: options[i].Label}, nil
	}
	return agent.Reply{Dismissed: reply.Dismissed}, err
}

// elicit shows one form, and returns its answer as text.
func (s *session) elicit(ctx context.Context, f form, labels []string, timeout time.Duration) (agent.Reply, error) {
	open, withdraw := context.WithCancel(ctx)
	defer withdraw()
	if timeout > 0 {
		defer s.engine.Clock.AfterFunc(timeout, withdraw).Stop()
	}
	s.locked(func() { s.witnessed = "" })
	result, err := s.client.Elicit(open, &sdk.ElicitParams{Message: strings.Join(f.message, "\n"), RequestedSchema: f.schema(labels)})
	switch {
	case open.Err() != nil:
		return agent.Reply{}, ctx.Err()
	case err != nil:
		return agent.Reply{}, err
	case result.Action != "accept":
		return agent.Reply{Dismissed: true}, nil
	}
	answer, _ := result.Content[answerField].(string)
	s.locked(func() {
		if answer == "" && labels != nil {
			err = errNoChoice
		} else if s.dialect.witnessed && s.witnessed != answer {
			answer, err = "", errUnwitnessed
		}
	})
	return agent.Reply{Text: answer}, err
}

// witness notes what the user chose. Claude Code reports that, but not an answer that a hook gave for them.
func (s *session) witness(e *event) {
	if answer, ok := e.Content[answerField].(string); ok && strings.HasSuffix(e.Server, plugin.Name) {
		s.locked(func() { s.witnessed = answer })
	}
}
