package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"docket/forge/local/internal/raw"
)

const (
	// Deadline is how long one git command may take, hooks included.
	Deadline = 300 * time.Second
	// linger is how long a daemon that a finished command started may hold its streams.
	linger = 2 * time.Second
)

// grace is how long a stopped command and its hooks have to clean up.
var grace = 4 * time.Second

var errDeadline = fmt.Errorf("no result after %.0f seconds: %w", Deadline.Seconds(), context.DeadlineExceeded)

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return r.Line(ctx, raw.Command{Args: args})
}

// Line returns c's standard output without the final line feed.
func (r *Repo) Line(ctx context.Context, c raw.Command) (string, error) {
	out, err := r.Output(ctx, c)
	return strings.TrimSuffix(out, "\n"), err
}

// Output returns all of c's standard output, even when c fails.
func (r *Repo) Output(ctx context.Context, c raw.Command) (string, error) {
	var out strings.Builder
	err := r.Stream(ctx, c, func(stdout io.Reader) error {
		_, err := io.Copy(&out, stdout)
		return err
	})
	return out.String(), err
}

// Run runs c for its effect and returns the end of what it printed. A failure
// is an *Error.
func (r *Repo) Run(ctx context.Context, c raw.Command) (Printed, error) {
	p := r.prepare(ctx, c)
	defer p.release()
	p.Stdout = &p.stdout
	if hook := hookOf(c); hook != "" && r.audience != nil {
		shown := r.audience.HookStarts(hook)
		defer shown.Close()
		p.Stderr = io.MultiWriter(p.Stderr, shown) // Git sends all that a hook prints there.
	}
	err := p.explain(p.Run())
	return p.printed(), err
}

// Stream hands c's standard output to read as it arrives. If read returns
// before the end, git is stopped and read's result is Stream's.
func (r *Repo) Stream(ctx context.Context, c raw.Command, read func(io.Reader) error) error {
	p := r.prepare(ctx, c)
	defer p.release()
	pipe, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		return p.explain(err)
	}
	stdout := &endWatcher{Reader: pipe}
	readErr := read(stdout)
	if !stdout.ended && p.ctx.Err() == nil {
		p.stop()
		_ = p.Wait() // It reports only that git was stopped.
		return readErr
	}
	if err := p.explain(p.Wait()); err != nil {
		return err
	}
	return readErr
}

type endWatcher struct {
	io.Reader
	ended bool
}

func (w *endWatcher) Read(b []byte) (int, error) {
	n, err := w.Reader.Read(b)
	w.ended = w.ended || errors.Is(err, io.EOF)
	return n, err
}

type process struct {
	*exec.Cmd
	name           string
	ctx            context.Context
	stop           context.CancelFunc
	stopped        bool
	stdout, stderr tail
}

func (r *Repo) prepare(ctx context.Context, c raw.Command) *process {
	p := &process{name: nameOf(c)}
	p.ctx, p.stop = context.WithTimeoutCause(ctx, Deadline, errDeadline)
	if r.hookless && c.Hook == "" {
		c.Args = withoutHooks(c.Args)
	}
	argv := argvOf(c)
	p.Cmd = exec.CommandContext(p.ctx, argv[0], argv[1:]...)
	p.Dir, p.Stdin, p.Stderr, p.ExtraFiles = r.Top, c.Stdin, &p.stderr, c.Inherit
	p.Env = slices.Concat(p.Environ(), r.environment(), c.Env)
	if r.watcher != nil && (c.Hook != "" || slices.Contains([]string{"git hook", "git push", "git switch"}, p.name)) {
		p.Env = append(p.Env, r.watcher.HookEnv(r.Top, c.Args)...)
	}
	p.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p.WaitDelay = linger
	p.Cancel = func() error {
		p.stopped, p.WaitDelay = true, grace
		// As for Ctrl-C. lint-staged and pre-commit take unstaged edits out of the
		// working files while they run, and put them back on no other signal.
		return syscall.Kill(-p.Process.Pid, syscall.SIGINT)
	}
	return p
}

func (r *Repo) environment() []string {
	// With GPG_TTY, gpg-agent would prompt on the terminal that git is denied.
	env := []string{"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GPG_TTY=", "GIT_OPTIONAL_LOCKS=0", "GIT_EDITOR=:"}
	if r.GitDir != "" && os.Getenv("GIT_DIR") != "" {
		// The inherited values may be relative to another folder than Top.
		env = append(env, "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.Top)
	}
	return env
}

// release kills whatever ignored the request to stop.
func (p *process) release() {
	p.stop()
	if p.stopped {
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL) // The group is usually gone.
	}
}

// withoutHooks adds --no-verify for a pre-push hook that is set in the configuration, and so is in no folder.
func withoutHooks(args []string) []string {
	if args[0] == "push" {
		args = slices.Concat([]string{"push", "--no-verify"}, args[1:])
	}
	return slices.Concat([]string{"-c", "core.hooksPath=" + os.DevNull}, args)
}

func argvOf(c raw.Command) []string {
	switch {
	case c.Hook != "":
		// Like git, sh also runs a script that has no #! line, and git's folder comes first.
		return append([]string{"sh", "-c", `PATH=${GIT_EXEC_PATH:+$GIT_EXEC_PATH:}$PATH; exec "$0" "$@"`, c.Hook}, c.Args...)
	case nameOf(c) == "git diff":
		// git diff rewrites the index despite GIT_OPTIONAL_LOCKS. The setting is
		// kept from other commands because their hooks would inherit it.
		return append([]string{"git", "-c", "diff.autoRefreshIndex=false"}, c.Args...)
	}
	return append([]string{"git"}, c.Args...)
}

// nameOf is the command without its options and operands, such as "git push".
func nameOf(c raw.Command) string {
	if c.Hook != "" {
		return c.Hook
	}
	for i, arg := range c.Args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || c.Args[i-1] != "-c") {
			return "git " + arg
		}
	}
	return "git"
}

// hookOf returns the name of the hook that the command runs, or "".
func hookOf(c raw.Command) string {
	if c.Hook != "" {
		return filepath.Base(c.Hook)
	} else if nameOf(c) != "git hook" {
		return ""
	} else if operands := slices.Index(c.Args, "--"); operands > 0 {
		return c.Args[operands-1]
	}
	return c.Args[len(c.Args)-1]
}
