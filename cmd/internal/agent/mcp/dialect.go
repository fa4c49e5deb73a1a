package mcp

import (
	"context"
	"os"
	"regexp"
	"time"

	"docket/cmd/internal/agent/mcp/plugin"
)

// dialect is all that the two agents differ in.
type dialect struct {
	*plugin.Agent
	// toolPrefix comes before the names of Docket's tools, and callID names a call's id in its _meta.
	toolPrefix, callID string
	// lay returns the forms that show a question's lines, of which the last asks it.
	lay func(lines []string) []form
	// witnessed says that a hook reports each answer that the user gives, since other hooks can answer too.
	witnessed bool
	// prefixed says that variables reach a command only as a part of its text.
	prefixed bool
	// attended reports whether there is a user, and sandboxed whether commands may be confined.
	attended, sandboxed func(*event) bool
	// mute returns why no dialog can be answered just now, or "".
	mute func(*event) string
	// failed reports whether a call that has ended failed.
	failed func(*event) bool
	// idleSince is the zero time if the agent is working, or if a hook would say that it has stopped.
	idleSince func() time.Time
	// wake has the idle agent start a run with wakeText.
	wake func(context.Context, *session) error
}

var claude = &dialect{
	Agent: plugin.Claude, toolPrefix: "mcp__plugin_docket_docket__", callID: "claudecode/toolUseId",
	lay: inFields, witnessed: true,
	attended:  func(e *event) bool { return e.getenv("CLAUDE_CODE_SESSION_ATTENDED") == "1" },
	sandboxed: func(e *event) bool { return plugin.ClaudeSandboxes(e.Dir) },
	mute:      func(*event) string { return "" },
	failed:    func(e *event) bool { return e.Name == "PostToolUseFailure" },
	idleSince: func() time.Time { return plugin.ClaudeIdleSince(os.Getppid()) },
	wake:      releaseWaiter,
}

var codex = &dialect{
	Agent: plugin.Codex, toolPrefix: "mcp__docket__", callID: "callId",
	lay: inPages, prefixed: true,
	attended:  startedInTerminal,
	sandboxed: func(*event) bool { return true },
	mute: func(e *event) string {
		if e.Mode == "bypassPermissions" {
			return "Codex shows no dialog while its approval policy is never; the user can change that with /permissions"
		}
		return ""
	},
	failed:    commandFailed,
	idleSince: func() (never time.Time) { return never },
	wake:      queueMessage,
}

var dialects = map[string]*dialect{claude.Name: claude, codex.Name: codex}

// typedCommand matches Docket's commands as either agent spells them.
var typedCommand = regexp.MustCompile(`(?s)^\s*[/$](?:docket:)?([\w-]+)(?:\s+(.*))?$`)

// mentionedCommand matches them in a sentence.
var mentionedCommand = regexp.MustCompile("(^|[\\s`])/(herald|pr-flow|watch-merge|docket)([\\s`,.]|$)")

// respell gives the commands in a line of Docket's the sign that the agent has for them.
func (d *dialect) respell(text string) string {
	if d.Sign == "/" {
		return text
	}
	return mentionedCommand.ReplaceAllString(text, "${1}$$${2}${3}")
}
