package mcp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"docket/cmd/internal/agent"
)

// handle turns one of the agent's events into calls of the features.
func (s *session) handle(ctx context.Context, e *event) output {
	s.observe(e)
	switch e.Name {
	case "PreToolUse":
		return s.beforeTool(ctx, e)
	case "PermissionRequest":
		return s.permit(ctx, e)
	case "PostToolUse", "PostToolUseFailure":
		return s.afterTool(ctx, e)
	case "PostToolBatch":
		s.afterBatch(ctx, e)
		return output{}
	case "ElicitationResult":
		s.witness(e)
		return output{}
	}
	if e.Subagent != "" {
		return output{}
	}
	s.turns.Lock()
	defer s.turns.Unlock()
	switch e.Name {
	case "SessionStart":
		s.sections = nil // The conversation may have been compacted.
	case "UserPromptSubmit":
		return s.prompt(ctx, e)
	case "Stop":
		return s.stopped(ctx, e)
	case "StopFailure":
		s.endRun(ctx, "error")
	case "Interrupt":
		s.endRun(ctx, "aborted")
	}
	return output{}
}

func (s *session) prompt(ctx context.Context, e *event) output {
	var queued, woken bool
	s.locked(func() {
		queued, woken = s.running && s.turn == e.turn(), strings.Contains(e.Prompt, wakeText)
		s.mail.prompted()
	})
	defer s.changes(func() { s.mail.prompting = false })
	if !queued {
		s.endRun(ctx, "aborted") // Its end was never reported.
	}
	if woken && !s.runDue() {
		return s.withhold("Docket has nothing more for the agent.")
	} else if !woken && s.consumes(ctx, e, queued) && !s.runDue() {
		return s.withhold("Docket is done with that.")
	}
	if !queued {
		s.beginRun(ctx, e.turn())
	}
	return s.deliver(e)
}

// consumes runs a command of Docket's or shows the features a prompt, and reports
// whether that is the end of it.
func (s *session) consumes(ctx context.Context, e *event, queued bool) bool {
	if words := typedCommand.FindStringSubmatch(e.Prompt); words != nil && slices.Contains(s.commands, words[1]) {
		return s.features.Command(ctx, s.now(), words[1], words[2]) == nil
	}
	input := agent.Input{Text: e.Prompt, Source: "unverified", Queued: queued}
	if strings.HasPrefix(e.Prompt, "<task-notification>") {
		input.Source = "extension"
	}
	return s.features.Input(ctx, s.now(), input)
}

// withhold keeps a prompt from the model, and shows the user what came of it.
func (s *session) withhold(otherwise string) output {
	var shown string
	s.locked(func() { shown = s.mail.forUser() })
	return output{Continue: new(false), StopReason: cmp.Or(shown, otherwise)}
}

func (s *session) beginRun(ctx context.Context, turn string) {
	s.changes(func() { s.running, s.turn, s.began = true, turn, time.Now() })
	// A hook cannot change the system prompt, so the model is told of each change to it.
	sections := s.features.Prompt(ctx, s.now())
	var news []string
	for _, name := range slices.Sorted(maps.Keys(s.sections)) {
		if sections[name] == "" {
			news = append(news, "What Docket said earlier about "+name+" no longer holds.")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		if sections[name] != s.sections[name] {
			news = append(news, sections[name])
		}
	}
	s.sections = sections
	s.locked(func() { s.mail.brief(news) })
}

// endRun waits for the calls of subagents that work on, unless the run was cut short.
func (s *session) endRun(ctx context.Context, outcome string) {
	var due bool
	var open map[string]*call
	s.changes(func() {
		due, outcome = s.running || s.ending != "", cmp.Or(s.ending, outcome)
		s.running, s.ending, s.retry = false, "", nil
		if outcome == "completed" && s.subagentsWork() {
			due, s.ending = false, outcome
		} else if due {
			open, s.calls = s.calls, map[string]*call{}
		}
	})
	if due {
		ctx = context.WithoutCancel(ctx)
		s.skipRefused(ctx, open)
		s.features.Settled(ctx, s.now(), outcome)
	}
}

// stopped has a headless agent go on if there is work for it, since nothing could wake it later.
func (s *session) stopped(ctx context.Context, e *event) (out output) {
	s.endRun(ctx, "completed")
	if s.runDue() && !s.now().HasUI {
		s.beginRun(ctx, e.turn())
		s.locked(func() { out.Decision, out.Reason = "block", s.mail.forModel() })
	}
	s.locked(func() { out.ForUser = s.mail.forUser() })
	return out
}

// deliver returns what waits for the user and for the model, after the notes.
func (s *session) deliver(e *event, notes ...string) (out output) {
	if e.Subagent == "" {
		s.locked(func() { out.ForUser, notes = s.mail.forUser(), append(notes, s.mail.forModel()) })
	}
	if text := strings.TrimSpace(strings.Join(notes, "\n\n")); text != "" {
		out.Specific = specific{Event: e.Name, ForModel: text}
	}
	return out
}
