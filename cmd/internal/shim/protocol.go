package shim

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"docket/domain/command/classify"
)

const (
	// FolderPrefix begins the name of each folder of shims.
	FolderPrefix = "docket-shims-"
	// SessionFile lies beside the shims and holds their Session.
	SessionFile = "session.json"
	// Marker is set in the agent's shells along with the PATH. A command that has it
	// without one of the AgentVariables is the person's own.
	Marker = "DOCKET_SHIMS"
	// AgentVariable is the one of those that Docket sets itself, outside Pi.
	AgentVariable = "DOCKET_SESSION_ID"
	// Confined begins the refusal of a write that a sandbox keeps from the sidecar.
	Confined = "refused, because the sandbox keeps Docket from checking it."

	// sessionVariable holds the Session too, as it was when the command started.
	sessionVariable = "DOCKET_SESSION"

	// StartupFile lies beside the shims. Bash reads it after the profile, which
	// often replaces the PATH.
	StartupFile = "startup.bash"
	// startupVariable tells bash of the file.
	startupVariable = "BASH_ENV"
	// startupValue is what that variable is set to.
	startupValue = "$" + Marker + "/" + StartupFile
)

// AgentVariables are those in which an agent's commands have the id of its session.
var AgentVariables = []string{"PI_SESSION_ID", AgentVariable}

// Programs lists the programs that have a shim.
var Programs = []string{"git", "gh", "glab", "tea"}

// Helpers lists the programs beside the shims that git is told to run.
var Helpers = []string{hookProgram, editorProgram}

const (
	hookProgram   = "docket-hook"
	editorProgram = "docket-editor"
)

// Given ProbeOption, a shim that has reached its sidecar prints one of the two answers.
const (
	ProbeOption   = "--docket-probe"
	ProbeGuarding = "docket: writes are guarded"
	ProbeLenient  = "docket: writes are let through"
)

// Session is what the shims of one folder know. It is in a file because scripts
// often clear the environment and keep only the PATH.
type Session struct {
	ID string `json:"id"`
	// Process is the sidecar, which listens on Socket.
	Process int    `json:"process"`
	Socket  string `json:"socket"`
	// Folders hold its shims.
	Folders []string `json:"folders"`
	// Git is the one on its PATH, and Mirror that of git's programs.
	Git    string `json:"git,omitempty"`
	Mirror string `json:"mirror,omitempty"`
	// Env holds the user's own values of the variables that a script could set.
	Env map[string]string `json:"env,omitempty"`
	Dir string            `json:"dir"`
	// Lenient is set in warn and off modes, where writes need no sidecar.
	Lenient bool `json:"lenient"`
}

// ReadSession returns the session of a folder of shims.
func ReadSession(folder string) (s Session, err error) {
	content, err := os.ReadFile(filepath.Join(folder, SessionFile))
	if err == nil {
		err = json.Unmarshal(content, &s)
	}
	return s, err
}

// ownSession returns the session that started this command. Its folder may
// since have gone to another.
func ownSession(folder string) (Session, error) {
	current, err := ReadSession(folder)
	var own Session
	if decodeVariable(sessionVariable, &own) && own.ID != current.ID {
		return own, nil
	}
	return current, err
}

// Question asks whether a shim may run its program. A connection carries one
// Question, its Reply and then the Outcome: no message can answer a dialog.
type Question struct {
	Args []string       `json:"args"`
	Dir  string         `json:"dir"`
	Acts []classify.Act `json:"acts"`
	// Anonymous is set if the caller's environment was cleared, so that it does
	// not say whether the agent or the person started the command.
	Anonymous bool `json:"anonymous"`
	// Elsewhere is set if git is aimed at a repository other than the session's, and publishes nothing.
	Elsewhere bool `json:"elsewhere"`
	// Callers is set for a git that passed the shims by. It holds that git, and then
	// the processes that started it.
	Callers []Process `json:"callers,omitempty"`
}

// Reply is the sidecar's decision.
type Reply struct {
	// Refusal is empty if the program may run.
	Refusal string `json:"refusal"`
	// Ignored says that the command is none of the guard's business, nor is what it starts.
	Ignored bool `json:"ignored,omitempty"`
	// Report asks for the Outcome.
	Report bool `json:"report"`
}

// Outcome says why the program failed, or nothing if it succeeded.
type Outcome struct {
	Failure string `json:"failure"`
}

// ask connects without package net, which would make package early wait for it.
func ask(s Session, q Question) (conn *os.File, reply Reply, err error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, reply, err
	}
	syscall.CloseOnExec(fd)
	conn = os.NewFile(uintptr(fd), s.Socket)
	if err = s.connect(fd); err == nil {
		err = json.NewEncoder(conn).Encode(q)
	}
	if err == nil {
		err = json.NewDecoder(conn).Decode(&reply)
	}
	return conn, reply, err
}

// connect gives a live sidecar the time to notice that its socket was deleted.
func (s Session) connect(fd int) error {
	for deadline := time.Now().Add(3 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		err := syscall.Connect(fd, &syscall.SockaddrUnix{Name: s.Socket})
		if !errors.Is(err, syscall.ENOENT) || s.Process == 0 || syscall.Kill(s.Process, 0) != nil || time.Now().After(deadline) {
			return err
		}
	}
}

// report waits until the outcome is recorded, so that the script's next
// command cannot get into this one's record.
func report(conn *os.File, failure string) {
	if json.NewEncoder(conn).Encode(Outcome{failure}) == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
}
