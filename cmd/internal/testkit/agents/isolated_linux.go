package agents

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// startIsolated makes the child an ordinary user there, whoever runs the tests.
func startIsolated(child *exec.Cmd) error {
	const user = 1000
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
	}
	return child.Start()
}

// The child turns loopback on, and starts again without the right to, which Codex's sandbox would refuse.
func init() {
	if os.Getenv(stageVariable) != entering {
		return
	}
	err := errors.Join(raiseLoopback(), unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0), os.Setenv(stageVariable, inside))
	if err == nil {
		err = syscall.Exec(os.Args[0], os.Args, os.Environ())
	}
	panic(err)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, _ := unix.NewIfreq("lo") // The name is short enough.
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
