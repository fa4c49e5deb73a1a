//go:build ship

package messyday

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"docket/cmd/internal/agent/pi/client"
	"docket/cmd/internal/testkit"
)

// process is a running sidecar, or docket serve.
type process struct {
	*exec.Cmd
	// link is nil for docket serve.
	link *client.Link
	// clock is the socket that package clocked describes.
	clock  net.Conn
	stderr strings.Builder
}

// command returns a program that runs in the session's working tree. Git's reflog
// and the forge tell who ran it.
func (d *day) command(who actor, program string, args ...string) *exec.Cmd {
	command := d.Command(program, args...)
	command.Env = append(command.Env, "GIT_COMMITTER_NAME="+string(who), "GIT_HTTP_USER_AGENT="+string(who), fmt.Sprint("CLOCK_AHEAD=", d.judge.ahead()))
	return command
}

func (d *day) launch(args ...string) {
	syscall.ForkLock.RLock() // Another day's child must not inherit it.
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	syscall.ForkLock.RUnlock()
	d.must(err)
	ours, theirs := os.NewFile(uintptr(pair[0]), "clock"), os.NewFile(uintptr(pair[1]), "clock")
	defer ours.Close()
	defer theirs.Close()

	p := &process{Cmd: d.command(docket, d.program, args...)}
	p.Env, p.ExtraFiles, p.Stderr = append(p.Env, "CLOCK_DRIVEN=1"), []*os.File{theirs}, &p.stderr
	p.clock, err = net.FileConn(ours)
	d.must(err)
	if args[0] == "sidecar" {
		p.link, err = d.session.Launch(d.t.Context(), p.Cmd)
	} else {
		err = p.Start()
	}
	d.must(err)
	d.docket.Store(p)
}

// open starts the session's sidecar.
func (d *day) open(reason string) {
	d.launch("sidecar")
	d.call(func(ctx context.Context, link *client.Link) error { return link.Start(ctx, reason) })
}

// call makes a call to the sidecar. If that dies, it starts another as Pi would, and returns false.
func (d *day) call(do func(context.Context, *client.Link) error) bool {
	p, done := d.docket.Load(), make(chan error, 1)
	ctx, cancel := context.WithTimeout(d.t.Context(), testkit.Patience)
	defer cancel()
	go func() { done <- do(ctx, p.link) }()
	for {
		select {
		case err := <-done:
			if err != nil && !d.killed.Load() {
				d.t.Fatalf("a call failed: %v\n%s", err, &p.stderr)
			} else if err != nil {
				d.revive()
			}
			return err == nil
		case <-time.After(time.Second): // The call may be waiting for the clock.
			d.tick(p, time.Second)
		}
	}
}

// tick moves the clock, waits until Docket is at rest, and reports whether it lives.
func (d *day) tick(p *process, span time.Duration) bool {
	d.judge.skip(span)
	d.must(p.clock.SetDeadline(time.Now().Add(testkit.Patience)))
	_ = binary.Write(p.clock, binary.BigEndian, span) // The read fails too.
	_, err := p.clock.Read(make([]byte, 1))
	if os.IsTimeout(err) {
		_ = p.Process.Signal(syscall.SIGQUIT) // It prints what it is doing.
		d.bury(p)
		d.t.Fatalf("Docket never came to rest:\n%s", &p.stderr)
	}
	return err == nil
}

// pass lets time go by, and Docket do what is due.
func (d *day) pass(span time.Duration) {
	for p := d.docket.Load(); p != nil; p, span = d.docket.Load(), 0 {
		if d.tick(p, span) && !d.killed.Load() {
			return
		}
		d.revive()
	}
	d.judge.skip(span)
}

// kill may be called from any goroutine.
func (d *day) kill() {
	if p := d.docket.Load(); p != nil {
		d.killed.Store(true)
		_ = p.Process.Kill() // It may be dead already.
	}
}

func (d *day) revive() {
	p := d.docket.Load()
	d.bury(p)
	if !d.killed.Swap(false) {
		d.t.Fatalf("Docket ended with %v:\n%s", p.ProcessState, &p.stderr)
	}
	d.say("kill -9")
	d.judge.count("kills")
	d.judge.endMove()
	if p.link != nil {
		d.open("restart")
	} else {
		d.launch("serve")
	}
}

// bury waits for a process that is ending, and for the git that it may have left running.
func (d *day) bury(p *process) {
	d.docket.Store(nil)
	_ = p.clock.SetDeadline(time.Time{}) // It is open.
	_, _ = io.Copy(io.Discard, p.clock)  // Any end will do.
	_ = p.clock.Close()
	if p.link != nil {
		_ = p.link.Close(context.Background()) // Nobody is there to stop.
	} else {
		_ = p.Wait()
	}
}

// quit ends the session or docket serve, as the user would.
func (d *day) quit() {
	d.fuse.Store(0)
	switch p := d.docket.Swap(nil); {
	case p == nil:
	case p.link != nil:
		d.must(p.link.Close(d.t.Context()))
		d.must(p.clock.Close())
	default:
		d.must(p.Process.Signal(syscall.SIGTERM))
		d.bury(p)
	}
}
