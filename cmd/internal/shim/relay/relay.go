// Package relay is the hook of Docket's plugin in Claude Code and Codex. It hands the
// agent's event to the session's sidecar and prints the answer.
//
// That happens twice for each of the agent's calls, so it is done while the program
// is still starting. The package imports so little that Go initialises it before reflect,
// and so before nearly all others.
package relay

import (
	"bytes"
	"io"
	"os"
	"sync"
	"syscall"
)

// MaxInput bounds an event, in bytes.
const MaxInput = 32 << 20

// What a message asks of the sidecar.
const (
	// Handle asks for the hook's output.
	Handle = "handle"
	// Await is answered when the agent is to be woken.
	Await = "await"
	// Probe is answered with Serving if the plugin's hooks reach the sidecar.
	Probe   = "probe"
	Serving = "serving"
)

// Input returns the standard input, which can be read only once.
var Input = sync.OnceValues(func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, MaxInput)) })

// What goes wrong here is left to the hook command, which has the whole program.
func init() {
	handWritten := len(os.Args) == 3 && os.Args[2] == "claude"
	if !handWritten && (len(os.Args) != 5 || os.Args[3] != "--plugin") || os.Args[1] != "hook" {
		return
	}
	event, _ := Input()
	if plainCall(event) {
		os.Exit(0)
	} else if handWritten {
		return
	}
	// Codex begins each event with its session.
	session, _, _ := bytes.Cut(bytes.TrimPrefix(event, []byte(`{"session_id":"`)), []byte(`"`))
	if conn, err := Dial(os.Args[4], Name(os.Args[2], string(session))); err == nil {
		if answer, err := Ask(conn, Handle, event); err == nil {
			_, _ = os.Stdout.Write(answer) // Nobody is left to tell.
			os.Exit(0)
		}
	}
}

// Name returns what a hook's sidecar is known by. Claude Code has one for each of its
// processes, whatever the session, and Codex one for each session.
func Name(agent, session string) string {
	if agent == "claude" {
		session = os.Getenv("CLAUDE_PID")
	}
	return agent + "-" + session
}

// Dial connects to a sidecar. Its folder can be too long for a socket's address,
// so the process goes there for the moment.
func Dial(folder, name string) (conn *os.File, err error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(fd)
	if err := Inside(folder, func() error { return syscall.Connect(fd, &syscall.SockaddrUnix{Name: name}) }); err != nil {
		_ = syscall.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// Inside runs work with folder as the process's working directory.
func Inside(folder string, work func() error) error {
	before, _ := syscall.Getwd() // It may have been deleted.
	if err := syscall.Chdir(folder); err != nil {
		return err
	}
	defer func() { _ = syscall.Chdir(before) }()
	return work()
}

// Ask sends what is wanted, the event and each variable of the environment, all
// ended by a zero byte, and one more after the last. An answer ends likewise.
func Ask(conn *os.File, want string, event []byte) ([]byte, error) {
	defer conn.Close()
	message := append(append([]byte(want+"\x00"), event...), 0)
	for _, variable := range os.Environ() {
		message = append(append(message, variable...), 0)
	}
	if _, err := conn.Write(append(message, 0)); err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(conn)
	if last := len(answer) - 1; err == nil && last >= 0 && answer[last] == 0 {
		return answer[:last], nil
	}
	return nil, io.ErrUnexpectedEOF
}
