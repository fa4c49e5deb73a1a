package mcp

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"

	"github.com/containerd/fifo"

	"docket/cmd/internal/agent"
	"docket/domain/command/shell"
)

// The user may save files while the agent asks them about a command, and no hook comes
// between their answer and its start. So the shell stops at a gate until Docket has
// looked. The gate is a named pipe, which even a shell in a sandbox can read.

// gateCommand is the line with which a shell stops there.
func gateCommand(agent, gate string) string {
	program, _ := os.Executable() // Without it the command fails unseen.
	return shell.Quote([]string{program, "hook", agent, "--gate", gate}) + " </dev/null >/dev/null 2>&1 || :\n"
}

// PassGate returns once the sidecar has seen the caller, and at once if there is none.
func PassGate(gate string) error {
	fd, err := syscall.Open(gate, syscall.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	err = syscall.SetNonblock(fd, false)
	pipe := os.NewFile(uintptr(fd), gate)
	_, readErr := io.Copy(io.Discard, pipe)
	return errors.Join(err, readErr, pipe.Close())
}

// keepGate makes a new pipe for each shell, as one that is still leaving would be taken for the next.
func (s *session) keepGate(ctx context.Context, _ agent.Session) error {
	defer func() { _ = os.Remove(s.gate) }() // only tidying
	for {
		pipe, err := fifo.OpenFifo(ctx, s.gate, syscall.O_CREAT|syscall.O_WRONLY, 0o600)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		s.shellStarts(ctx)
		_ = os.Remove(s.gate) // It may have gone with its folder.
		if err := pipe.Close(); err != nil {
			return err
		}
	}
}

// shellStarts cannot tell whose shell it is. No call that was asked about
// has run before the first, and any may have run before a later one.
func (s *session) shellStarts(ctx context.Context) {
	var asked []call
	s.locked(func() {
		for _, c := range s.calls {
			if c.asked && c.hasShell() {
				asked, c.mayRun = append(asked, *c), true
			}
		}
	})
	for _, c := range asked {
		s.features.Delayed(ctx, s.atHome(), c.ID, c.mayRun)
	}
}

// watchPatches keeps what is saved during the question about a patch, which passes no gate.
func (s *session) watchPatches(ctx context.Context) {
	var asked []string
	s.locked(func() {
		for id, c := range s.calls {
			if c.asked && !c.hasShell() {
				asked = append(asked, id)
			}
		}
	})
	for _, id := range asked {
		s.features.Delayed(ctx, s.atHome(), id, true)
	}
}

func (s *session) hasAsked() bool {
	for _, c := range s.calls {
		if c.asked {
			return true
		}
	}
	return false
}

// skipRefused drops the calls that were asked about and never came to the gate.
func (s *session) skipRefused(ctx context.Context, calls map[string]*call) {
	for id, c := range calls {
		if c.waits() {
			s.features.Skipped(ctx, s.atHome(), id)
		}
	}
}
