package agents

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"docket/cmd/internal/testkit"
)

// Terminal is an agent's own interface under tmux, where the test is the user.
type Terminal struct {
	*testkit.Terminal
	world *World
	agent string
}

// Start starts an agent on a screen of 80 by 24, and waits until it takes a prompt.
func (w *World) Start(agent string, args ...string) *Terminal {
	w.tb.Helper()
	first := map[string][]string{Claude: {"--permission-mode", "manual"}, Codex: {"--no-daemon", "--dangerously-bypass-hook-trust"}}[agent]
	t := w.Open(agent, append(first, args...)...)
	t.AwaitReady()
	return t
}

// Open starts an agent with only those arguments, and does not wait.
func (w *World) Open(agent string, args ...string) *Terminal {
	w.tb.Helper()
	return &Terminal{w.TerminalOf(w.path("bin", agent), args...), w, agent}
}

// AwaitReady waits until an agent that is starting takes a prompt.
func (t *Terminal) AwaitReady() {
	t.world.tb.Helper()
	t.Await(map[string][]string{Claude: {"❯", "Claude Code v"}, Codex: {"›", " default · "}}[t.agent]...)
}

// AwaitIdle waits for the end of a run that has begun. The screen shows that too early or too late.
func (t *Terminal) AwaitIdle() {
	t.world.tb.Helper()
	pattern := map[string]string{Claude: ".claude/sessions/*.json", Codex: ".codex/sessions/*/*/*/*.jsonl"}[t.agent]
	t.world.Eventually("the agent to be idle", func() bool {
		files, _ := filepath.Glob(t.world.path(pattern))
		return len(files) > 0 && !slices.ContainsFunc(files, showsWork) // A subagent has a file of its own.
	})
}

func showsWork(file string) bool {
	text, _ := os.ReadFile(file) // The next look will find it.
	notes := string(text)
	return !strings.Contains(notes, `"status":"idle"`) && strings.LastIndex(notes, `"type":"task_complete"`) <= strings.LastIndex(notes, `"type":"task_started"`)
}

// Say sends a prompt of one short line. A leading slash becomes the agent's sign for a command.
func (t *Terminal) Say(prompt string) {
	t.world.tb.Helper()
	if command, ok := strings.CutPrefix(prompt, "/"); ok && t.agent == Codex {
		prompt = "$" + command
	}
	t.Type(testkit.Pasted(prompt))
	t.world.Eventually("the prompt to be in the editor", func() bool { return strings.Contains(t.cursor(), prompt) })
	t.Type(testkit.Enter)
}

var pointed = regexp.MustCompile(`(?m)[❯›].*$`)

// cursor returns the rest of the last line that the agent points at.
func (t *Terminal) cursor() string {
	lines := pointed.FindAllString(t.Screen(), -1)
	if len(lines) == 0 {
		return ""
	}
	return lines[len(lines)-1]
}

// Choose answers Docket's dialog once it shows the title, and returns all that the
// user saw on the way to the option.
func (t *Terminal) Choose(title, option string) (seen string) {
	t.world.tb.Helper()
	if t.agent == Codex {
		for seen = t.Await(title, "enter to submit"); t.shows("Show the rest"); seen += t.Await("enter to submit") {
			t.moveTo("Show the rest")
			t.press(testkit.Enter)
		}
		t.moveTo(option)
	} else {
		seen = t.Await(title, "Accept") + t.moveTo("Answer*")
		t.pressUntil(testkit.Right, func() bool { return t.shows("space to select") })
		t.moveTo(option)
		t.pressUntil(" ", func() bool { return !t.shows("space to select") })
		t.moveTo("Accept")
	}
	t.press(testkit.Enter)
	return seen
}

// Pick takes an option of one of the agent's own menus.
func (t *Terminal) Pick(option string) {
	t.world.tb.Helper()
	t.Await(option)
	t.moveTo(option)
	t.press(testkit.Enter)
}

// press waits for the cursor to move.
func (t *Terminal) press(key string) {
	t.world.tb.Helper()
	before := t.cursor()
	t.pressUntil(key, func() bool { return t.cursor() != before })
}

// pressUntil presses again, as a user would, if nothing comes of it: both agents
// drop keys that come right after a dialog has opened, and do not show when that ends.
func (t *Terminal) pressUntil(key string, done func() bool) {
	t.world.tb.Helper()
	const ignoredAfter = 3 * time.Second
	var pressed time.Time
	t.world.Eventually("the key to take effect", func() bool {
		if !pressed.IsZero() && done() {
			return true
		} else if time.Since(pressed) > ignoredAfter {
			t.Type(key)
			pressed = time.Now()
		}
		return false
	})
}

func (t *Terminal) shows(text string) bool { return strings.Contains(t.Screen(), text) }

func (t *Terminal) moveTo(label string) (seen string) {
	t.world.tb.Helper()
	for range 40 {
		if strings.Contains(t.cursor(), label) {
			return seen
		}
		t.press(testkit.Down)
		seen += t.Screen()
	}
	t.world.tb.Fatalf("there is no %q to choose", label)
	return ""
}
