package notify

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec" //nolint:depguard // It runs the user's command, and no git.
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jonboulle/clockwork"
)

const (
	// timeout is how long a command may run, and mostAtOnce how many may.
	timeout    = 30 * time.Second
	mostAtOnce = 8
)

// start returns once the command has its notice, so that Docket can exit without
// losing it. While too many are running, the notice waits its turn instead.
func (n *Notifier) start(command []string, notice Notice) {
	select {
	case n.running <- struct{}{}:
		n.trouble(n.run(command, notice))
	default:
		go func() {
			n.running <- struct{}{}
			n.trouble(n.run(command, notice))
		}()
	}
}

// run frees its place among those running when the command ends.
func (n *Notifier) run(command []string, notice Notice) error {
	ctx, cancel := clockwork.WithTimeout(context.Background(), n.engine.Clock, timeout)
	end := func() {
		cancel()
		<-n.running
	}
	cmd := n.prepare(ctx, command)
	if err := startWith(cmd, notice); err != nil {
		end()
		return err
	}
	go func() {
		defer end()
		n.trouble(cmd.Wait())
	}()
	return nil
}

// prepare runs it beside config.toml, so that a relative path never names a repository's file.
func (n *Notifier) prepare(ctx context.Context, command []string) *exec.Cmd {
	program := command[0]
	if below, inHome := strings.CutPrefix(program, "~/"); inHome {
		program = filepath.Join(n.engine.Getenv("HOME"), below)
	}
	cmd := exec.CommandContext(ctx, program, command[1:]...)
	cmd.Dir, cmd.Env = filepath.Dir(n.engine.Paths.Config), n.engine.Environ()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// startWith gives the notice as a file, which unlike a pipe needs neither side to keep up.
func startWith(cmd *exec.Cmd, notice Notice) error {
	input, err := os.CreateTemp("", "docket-notice-")
	if err != nil {
		return err
	}
	defer input.Close()
	line, _ := json.Marshal(notice) // It holds only strings and a time.
	_, err = input.WriteAt(append(line, '\n'), 0)
	if err = errors.Join(err, os.Remove(input.Name())); err != nil {
		return err
	}
	cmd.Stdin = input
	return cmd.Start()
}
