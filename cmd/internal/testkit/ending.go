package testkit

import (
	"bytes"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Quit ends Pi as the person would, and waits for it.
func (p *Pi) Quit() {
	_ = p.stdin.Close() // it may have ended already
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.world.tb.Error("Pi did not quit")
		_ = p.command.Process.Kill()
		<-p.exited
	}
}

// Sidecar returns the process id of this Pi's sidecar, once it has one.
func (p *Pi) Sidecar() (pid int) {
	p.world.tb.Helper()
	p.world.Eventually("a sidecar", func() bool {
		found, _ := exec.Command("pgrep", "-P", strconv.Itoa(p.command.Process.Pid), "-f", "docket sidecar").Output()
		pid, _ = strconv.Atoi(strings.TrimSpace(string(found)))
		return pid > 0
	})
	return pid
}

// KillSidecar sends SIGKILL to the sidecar and waits until the extension has started another.
func (p *Pi) KillSidecar() {
	p.world.tb.Helper()
	pid := p.Sidecar()
	p.world.check(syscall.Kill(pid, syscall.SIGKILL))
	p.world.AwaitEnd(pid)
	p.Sidecar()
}

// Kill sends SIGKILL to Pi alone, and waits until its sidecar has cleaned up and gone.
func (p *Pi) Kill() {
	p.world.tb.Helper()
	pid := p.Sidecar()
	p.world.check(p.command.Process.Kill())
	<-p.exited
	p.world.AwaitEnd(pid)
}

// Crash sends SIGKILL to Pi and its sidecar, so that neither cleans up.
func (p *Pi) Crash() {
	p.world.tb.Helper()
	pid := p.Sidecar()
	p.world.check(p.command.Process.Signal(syscall.SIGSTOP))
	p.world.check(syscall.Kill(pid, syscall.SIGKILL))
	p.world.check(p.command.Process.Kill())
	<-p.exited
	p.world.AwaitEnd(pid)
}

// AwaitEnd waits for a process that is not the test's child. A zombie without
// threads has ended: nothing may be there to reap it.
func (w *World) AwaitEnd(pid int) {
	w.tb.Helper()
	w.Eventually("the end of process "+strconv.Itoa(pid), func() bool {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
		return len(state) == 0 || state[0] == 'Z' && !bytes.Contains(state, []byte("l"))
	})
}
