package testkit

import (
	"io"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// Process is a running agent, seen from outside.
type Process interface {
	Stdin() io.WriteCloser
	Stdout() io.Reader
	// Wait returns the exit status, once Stdout has been read to its end.
	Wait() int
	// Kill ends the agent at once, and leaves Docket to notice.
	Kill()
	// Crash ends the agent and Docket at once.
	Crash()
	// KillSidecar ends Docket at once, and returns when it is back.
	KillSidecar()
}

// child is real Pi.
type child struct {
	world   *World
	command *exec.Cmd
	stdin   io.WriteCloser
	stdout  io.Reader
}

// UseRealPi makes a world from package inprocess start real Pi from now on.
func (w *World) UseRealPi() { w.Launch = w.launchPi }

func (w *World) launchPi(args []string, stderr io.Writer) Process {
	w.tb.Helper()
	c := &child{world: w, command: w.Command("pi", args...)}
	c.command.Stderr = stderr
	var err error
	c.stdout, err = c.command.StdoutPipe()
	w.check(err)
	c.stdin, err = c.command.StdinPipe()
	w.check(err)
	w.check(c.command.Start())
	return c
}

func (c *child) Stdin() io.WriteCloser { return c.stdin }

func (c *child) Stdout() io.Reader { return c.stdout }

func (c *child) Wait() int {
	_ = c.command.Wait() // the status says it
	return c.command.ProcessState.ExitCode()
}

func (c *child) Kill() { _ = c.command.Process.Kill() } // it may have ended already

func (c *child) Crash() {
	pid := c.sidecar()
	c.world.check(c.command.Process.Signal(syscall.SIGSTOP))
	c.world.check(syscall.Kill(pid, syscall.SIGKILL))
	c.Kill()
}

func (c *child) KillSidecar() {
	pid := c.sidecar()
	c.world.check(syscall.Kill(pid, syscall.SIGKILL))
	c.world.AwaitEnd(pid)
	c.sidecar()
}

func (c *child) sidecar() (pid int) {
	c.world.Eventually("a sidecar", func() bool {
		found, _ := exec.Command("pgrep", "-P", strconv.Itoa(c.command.Process.Pid), "-f", "docket sidecar").Output()
		pid, _ = strconv.Atoi(strings.TrimSpace(string(found)))
		return pid > 0
	})
	return pid
}
