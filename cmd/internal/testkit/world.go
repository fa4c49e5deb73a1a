package testkit

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/settings"
	"docket/eventstore"
	"docket/forge/local/gittest"
)

// Patience is how long a test waits for anything, on however slow a machine.
const Patience = 3 * time.Minute

// World is one user's machine: a home folder, a repository and a model.
type World struct {
	// Repo is where Pi and Docket run. It starts with one commit and may be replaced.
	Repo  *gittest.Repo
	Model *Model
	Paths settings.Paths
	// Env is every child's environment. Later entries win.
	Env []string
	// Launch starts the agent with Pi's arguments. It is real Pi, unless the
	// world is from package inprocess.
	Launch func(args []string, stderr io.Writer) Process
	// Blocked is what BlockAfterDocket was given.
	Blocked string

	tb       testing.TB
	settings Args
	// installed says that Pi's settings name the shared extension.
	installed bool
	store     *eventstore.Store
}

// New returns a world in which Pi has Docket installed.
func New(tb testing.TB) *World {
	tb.Helper()
	w := withPiSettings(tb)
	w.Configure(Args{"packages": []string{sharedExtension()}})
	w.installed = true
	return w
}

// NewUninstalled returns a world that has Pi but not yet Docket.
func NewUninstalled(tb testing.TB) *World {
	tb.Helper()
	piProgram(tb)
	return withPiSettings(tb)
}

func withPiSettings(tb testing.TB) *World {
	tb.Helper()
	w := NewWithoutPi(tb)
	w.Env = append(w.Env, "PATH="+piPath(), "PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1", "PI_TELEMETRY=0")
	w.UseRealPi()
	w.WriteFile(filepath.Join(w.Paths.Agent, "models.json"), w.Model.catalog())
	w.Configure(Args{"defaultProvider": "mock", "defaultModel": "main", "defaultThinkingLevel": "low",
		"retry": Args{"enabled": false}, "compaction": Args{"enabled": false}})
	return w
}

// NewWithoutPi returns a world for tests of the command line alone.
func NewWithoutPi(tb testing.TB) *World {
	tb.Helper()
	dir := tb.TempDir()
	data := filepath.Join(dir, "docket")
	w := &World{
		Repo:  gittest.New(tb),
		Model: newModel(tb),
		Paths: settings.Paths{Data: data, Config: filepath.Join(data, "config.toml"), Agent: filepath.Join(dir, "agent")},
		tb:    tb, settings: Args{},
	}
	w.Env = slices.DeleteFunc(gittest.Env(tb), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return strings.HasPrefix(name, "PI_") || name == "XDG_CONFIG_HOME" || name == "CODEX_HOME" || name == "CLAUDE_PID" || strings.HasSuffix(name, "_CONFIG_DIR") ||
			strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_API_KEY")
	})
	w.Env = append(w.Env, "DOCKET_HOME="+data, "PI_CODING_AGENT_DIR="+w.Paths.Agent,
		"GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=0", "GLAB_CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false",
		"GORACE=atexit_sleep_ms=0 log_path="+filepath.Join(dir, "race"))
	w.Repo.Write("README.md", "# Example\n")
	w.Repo.Commit("Start the project")
	tb.Cleanup(w.record)
	tb.Cleanup(func() {
		reports, _ := filepath.Glob(filepath.Join(dir, "race.*"))
		for _, report := range reports {
			text, _ := os.ReadFile(report)
			tb.Errorf("Docket has a data race:\n%s", text)
		}
	})
	return w
}

// Configure sets keys of the user's Pi settings.
func (w *World) Configure(values Args) {
	w.tb.Helper()
	maps.Copy(w.settings, values)
	text, err := json.Marshal(w.settings)
	w.check(err)
	w.WriteFile(w.Paths.UserSettings(), string(text))
}

// BlockAfterDocket adds another extension, which loads after Docket and blocks each
// shell command that contains text, saying "the other extension says no".
func (w *World) BlockAfterDocket(text string) {
	w.tb.Helper()
	other := filepath.Join(w.tb.TempDir(), "other")
	quoted, _ := json.Marshal(text)
	w.WriteFile(filepath.Join(other, "index.ts"), `export default (pi) => pi.on("tool_call", ({ input }) => {
		if (input.command?.includes(`+string(quoted)+`)) return { block: true, reason: "the other extension says no" };
	});`)
	w.Configure(Args{"packages": []string{sharedExtension(), other}})
	w.Blocked = text
}

// WriteFile creates or replaces a file, and the folders above it.
func (w *World) WriteFile(path, content string) {
	w.tb.Helper()
	w.check(os.MkdirAll(filepath.Dir(path), 0o700))
	w.check(os.WriteFile(path, []byte(content), 0o600))
}

// Command returns a command that runs in the repository with Env. The names
// "docket" and "pi" stand for the programs under test.
func (w *World) Command(program string, args ...string) *exec.Cmd {
	w.tb.Helper()
	switch program {
	case "docket":
		program = Binary(w.tb)
	case "pi":
		program = piProgram(w.tb)
		if w.installed {
			installExtension(w.tb)
		}
	}
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.WaitDelay = w.Repo.Dir, slices.Clone(w.Env), time.Second
	return command
}

// Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a command to its end.
func (w *World) Run(command *exec.Cmd) Result {
	w.tb.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	w.check(command.Start())
	watchdog := time.AfterFunc(Patience, func() { _ = command.Process.Kill() })
	_ = command.Wait() // the status says it
	if !watchdog.Stop() {
		w.tb.Fatalf("%s did not end:\n%s%s", command, &stdout, &stderr)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Docket runs the docket command.
func (w *World) Docket(args ...string) Result {
	w.tb.Helper()
	return w.Run(w.Command("docket", args...))
}

// Print runs Pi in print mode, which has no UI.
func (w *World) Print(args ...string) Result {
	w.tb.Helper()
	var stderr bytes.Buffer
	process := w.Launch(append([]string{"-p"}, args...), &stderr)
	w.check(process.Stdin().Close())
	watchdog := time.AfterFunc(Patience, process.Kill)
	stdout, _ := io.ReadAll(process.Stdout()) // the status says it
	status := process.Wait()
	if !watchdog.Stop() {
		w.tb.Fatalf("Pi did not end:\n%s%s", stdout, &stderr)
	}
	return Result{string(stdout), stderr.String(), status}
}

// Store opens the world's log.
func (w *World) Store() *eventstore.Store {
	w.tb.Helper()
	if w.store == nil {
		store, err := eventstore.Open(context.Background(), w.Paths.Database())
		w.check(err)
		w.tb.Cleanup(func() { _ = store.Close() })
		w.store = store
	}
	return w.store
}

// Events returns the log's events of the given types, or of all types.
func (w *World) Events(types ...string) []eventstore.Record {
	w.tb.Helper()
	records, err := eventstore.Collect(w.Store().Select(context.Background(), "WHERE ?1 = '  ' OR instr(?1, ' ' || type || ' ') ORDER BY seq", " "+strings.Join(types, " ")+" "))
	w.check(err)
	return records
}

// AwaitEvent waits for the nth event of a type, counting from 1.
func (w *World) AwaitEvent(eventType string, nth int) eventstore.Record {
	w.tb.Helper()
	w.Eventually(eventType, func() bool { return len(w.Events(eventType)) >= nth })
	return w.Events(eventType)[nth-1]
}

// Eventually waits for a change that another process makes without a signal.
func (w *World) Eventually(what string, holds func() bool) {
	w.tb.Helper()
	tick, deadline := time.Tick(50*time.Millisecond), time.After(Patience)
	for !holds() {
		select {
		case <-tick:
		case <-deadline:
			w.tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (w *World) check(err error) {
	w.tb.Helper()
	if err != nil {
		w.tb.Fatal(err)
	}
}
