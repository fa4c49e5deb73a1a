// Package inprocess is a double of Pi that runs Docket's features inside the
// test. It speaks Pi's RPC protocol, so testkit drives it as it drives real Pi,
// and its bash, read, write and edit tools are real.
//
// It has no /tree, /reload, compaction, code mode or TypeScript extensions. Its
// kills cut Docket off from the log and the agent, but stop a running git that a
// real kill would leave behind. The git that Docket itself runs has the test's
// environment, not the world's.
package inprocess

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"docket/cmd/internal/engine"
	_ "docket/cmd/internal/shim/early" // makes the test binary serve as the shims
	"docket/cmd/internal/testkit"
	"docket/forge/local/gittest"
)

// New is testkit.New with the double in place of Pi. Each engine that the world
// starts goes through setups first, which may give it a clock.
func New(tb testing.TB, setups ...func(*engine.Engine)) *testkit.World {
	tb.Helper()
	isolate()
	w := testkit.New(tb)
	w.Launch = func(args []string, stderr io.Writer) testkit.Process {
		tb.Helper()
		return launch(tb, w, setups, args, stderr)
	}
	return w
}

// isolate keeps the settings of whoever runs the tests from the features.
var isolate = sync.OnceFunc(func() {
	gittest.Isolate()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "GH_CONFIG_DIR", "GLAB_CONFIG_DIR"} {
		_ = os.Setenv(name, "/nonexistent") // the name is valid
	}
})

// double is one Pi process.
type double struct {
	tb      testing.TB
	world   *testkit.World
	setups  []func(*engine.Engine)
	options options
	dir     string
	env     []string
	// trusted is settled at the start.
	trusted bool

	stdin   *io.PipeWriter
	stdout  *io.PipeReader
	out     *io.PipeWriter
	stderr  io.Writer
	input   *io.PipeReader
	life    context.Context
	endLife context.CancelFunc
	// work counts the commands and runs in progress.
	work sync.WaitGroup

	mu      sync.Mutex
	killed  bool
	link    *link
	session *session
	// previous is the id of the session before this one.
	previous string
	// variables is what Docket has set.
	variables map[string]string
	dialogs   map[string]chan<- command
	activity
}

func launch(tb testing.TB, w *testkit.World, setups []func(*engine.Engine), args []string, stderr io.Writer) *double {
	tb.Helper()
	d := &double{
		tb: tb, world: w, setups: setups, options: parseOptions(tb, args), dir: w.Repo.Dir, env: slices.Clone(w.Env),
		stderr: stderr, dialogs: map[string]chan<- command{},
	}
	d.trusted = d.options.trusts(d.dir)
	d.input, d.stdin = io.Pipe()
	d.stdout, d.out = io.Pipe()
	d.life, d.endLife = context.WithCancel(context.Background())
	d.session = d.options.openSession(tb, w)
	go d.live()
	return d
}

func (d *double) live() {
	defer d.out.Close()
	d.connect("startup")
	if d.options.print {
		d.answerPrompts()
	} else {
		d.serve()
	}
	d.endLife()
	d.docket().endLife()
	d.work.Wait()
	if d.isKilled() {
		d.disconnect("lost")
	} else {
		d.disconnect("quit")
	}
}

func (d *double) answerPrompts() {
	for _, text := range d.options.prompts {
		d.prompt(command{Message: text})
		d.awaitIdle()
	}
}

func (d *double) Stdin() io.WriteCloser { return d.stdin }

func (d *double) Stdout() io.Reader { return d.stdout }

func (d *double) Wait() int { return 0 }

func (d *double) Kill() {
	d.mu.Lock()
	d.killed = true
	d.mu.Unlock()
	d.endLife()
	_ = d.input.Close() // it cannot fail
}

func (d *double) Crash() {
	d.docket().kill()
	d.Kill()
}

func (d *double) KillSidecar() {
	old := d.docket()
	old.kill()
	old.close("lost")
	d.notify("error", "Docket's sidecar failed: it ended with SIGKILL. If that happens again, run `docket doctor`.")
	d.connect("restart")
}

func (d *double) isKilled() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.killed
}

// environment is what a command gets. Later entries win.
func (d *double) environment() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	env := slices.Clone(d.env)
	for name, value := range d.variables {
		env = append(env, name+"="+strings.Replace(value, "$"+name, d.link.engine.Getenv(name), 1))
	}
	return env
}
