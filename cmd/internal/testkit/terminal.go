package testkit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"docket/forge/local/gittest"
)

// Terminal is real Pi's own interface under tmux, where the test is the user.
type Terminal struct {
	world        *World
	tmux, socket string
}

// Terminal starts Pi with more arguments on a screen of 80 by 24, and waits until it has loaded its extensions.
func (w *World) Terminal(args ...string) *Terminal {
	w.tb.Helper()
	t := w.TerminalOf("pi", args...)
	t.Await("[Extensions]")
	return t
}

// TerminalOf starts any program on such a screen.
func (w *World) TerminalOf(program string, args ...string) *Terminal {
	w.tb.Helper()
	// A test's own folder can be too long for the address of a socket.
	dir, err := os.MkdirTemp("", "tmux")
	w.check(err)
	t := &Terminal{w, gittest.Need(w.tb, "tmux"), filepath.Join(dir, "socket")}
	w.tb.Cleanup(func() {
		if w.tb.Failed() {
			w.tb.Log("the screen:\n" + t.Screen())
		}
		t.quit()
		_ = os.RemoveAll(dir)
	})
	t.run(append([]string{"new-session", "-d", "-x", "80", "-y", "24", "--"}, w.Command(program, args...).Args...)...)
	return t
}

func (t *Terminal) try(args ...string) Result {
	t.world.tb.Helper()
	return t.world.Run(t.world.Command(t.tmux, append([]string{"-u", "-f", os.DevNull, "-S", t.socket}, args...)...))
}

func (t *Terminal) run(args ...string) string {
	t.world.tb.Helper()
	result := t.try(args...)
	if result.Status != 0 {
		t.world.tb.Fatalf("tmux %s: %s", args[0], result.Stderr)
	}
	return result.Stdout
}

// quit ends Pi, and with it the tmux server.
func (t *Terminal) quit() {
	pid, err := strconv.Atoi(strings.TrimSpace(t.try("display-message", "-p", "#{pane_pid}").Stdout))
	if err != nil {
		return
	}
	watchdog := time.AfterFunc(Patience/2, func() { _ = syscall.Kill(pid, syscall.SIGKILL) })
	_ = syscall.Kill(pid, syscall.SIGTERM) // it may have just ended
	t.world.Eventually("Pi to end", func() bool { return t.try("has-session").Status != 0 })
	if !watchdog.Stop() {
		t.world.tb.Error("Pi did not end when it was told to")
	}
}

// The bytes that a terminal sends for some keys.
const (
	Enter    = "\r"
	Escape   = "\x1b"
	Up       = "\x1b[A"
	Down     = "\x1b[B"
	Right    = "\x1b[C"
	Left     = "\x1b[D"
	PageDown = "\x1b[6~"
	CtrlR    = "\x12"
)

// Pasted returns the bytes that a terminal sends for a paste.
func Pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// Type sends text and keys, and does not wait for their effect.
func (t *Terminal) Type(keys ...string) {
	t.world.tb.Helper()
	t.run(append([]string{"send-keys", "-H"}, strings.Fields(fmt.Sprintf("% x", strings.Join(keys, "")))...)...)
}

// Resize changes the size of the screen.
func (t *Terminal) Resize(columns, rows int) {
	t.run("resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows))
}

// Screen returns the text that is visible.
func (t *Terminal) Screen() string { return t.try("capture-pane", "-p").Stdout }

// Close ends the program as a closed window would.
func (t *Terminal) Close() { t.quit() }

// Quit ends Pi as a user does, and returns what it leaves on the screen.
func (t *Terminal) Quit() string {
	t.world.tb.Helper()
	t.run("set-option", "remain-on-exit", "on")
	defer t.run("kill-session")
	t.Type("/quit", Enter)
	t.world.Eventually("Pi to end", func() bool { return t.run("display-message", "-p", "#{pane_dead}") == "1\n" })
	return t.run("capture-pane", "-p", "-J")
}

// Colours returns the screen with its escape sequences.
func (t *Terminal) Colours() string { return t.run("capture-pane", "-p", "-e") }

// Rang reports whether the bell has rung.
func (t *Terminal) Rang() bool { return t.run("display-message", "-p", "#{window_bell_flag}") == "1\n" }

// Await waits until the screen shows all the parts at once, and returns it.
func (t *Terminal) Await(parts ...string) (screen string) {
	t.world.tb.Helper()
	t.world.Eventually(fmt.Sprintf("the screen to show %q", parts), func() bool {
		screen = t.Screen()
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(screen, part) })
	})
	return screen
}

// AwaitGone waits until the screen no longer shows part.
func (t *Terminal) AwaitGone(part string) {
	t.world.tb.Helper()
	t.world.Eventually(fmt.Sprintf("%q to leave the screen", part), func() bool { return !strings.Contains(t.Screen(), part) })
}
