package testkit

import (
	"bytes"
	"os/exec"
	"strconv"
	"time"
)

// Quit ends Pi as the user would, and waits for it.
func (p *Pi) Quit() {
	_ = p.stdin.Close() // it may have ended already
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.world.tb.Error("Pi did not quit")
		p.process.Kill()
		<-p.exited
	}
}

// Sidecar returns the process id of this Pi's sidecar, once it has one.
func (p *Pi) Sidecar() int {
	p.world.tb.Helper()
	child, ok := p.process.(*child)
	if !ok {
		p.world.tb.Fatal("only real Pi has a sidecar")
	}
	return child.sidecar()
}

// KillSidecar sends SIGKILL to the sidecar and waits until the extension has started another.
func (p *Pi) KillSidecar() {
	p.world.tb.Helper()
	p.process.KillSidecar()
}

// Kill sends SIGKILL to Pi alone, and waits until its sidecar has cleaned up and gone.
func (p *Pi) Kill() {
	p.world.tb.Helper()
	p.end(p.process.Kill)
}

// Crash sends SIGKILL to Pi and its sidecar, so that neither cleans up.
func (p *Pi) Crash() {
	p.world.tb.Helper()
	p.end(p.process.Crash)
}

func (p *Pi) end(kill func()) {
	p.world.tb.Helper()
	if child, ok := p.process.(*child); ok {
		defer p.world.AwaitEnd(child.sidecar())
	}
	kill()
	<-p.exited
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
