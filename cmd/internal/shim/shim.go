// Package shim stands in for git, gh and glab on the PATH of the agent's
// commands, to catch the writes that scripts make. Reads become the real
// program at once; writes first ask the session's sidecar.
package shim

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"docket/cmd/internal/inspect"
	"docket/domain/command/classify"
	"docket/forge/local/gitcli"
)

// Invoked reports whether the binary was started under a shim's name.
func Invoked(args []string) bool {
	return len(args) > 0 && slices.Contains(Programs, filepath.Base(args[0]))
}

// Main runs the shim. It returns an exit status unless it becomes the program.
func Main(args []string) int {
	folder, program, err := Locate(args[0])
	args = append([]string{filepath.Base(args[0])}, args[1:]...)
	if err != nil {
		return fail(127, err)
	}
	Leave()
	_, marked := os.LookupEnv(Marker)
	_, byAgent := os.LookupEnv(agentVariable)
	if marked && !byAgent {
		return become(program, args)
	}
	dir, _ := syscall.Getwd() // The program will complain if there is none.
	classifier := inspect.Classifier(dir)
	classifier.Env = append(classifier.Env, scriptsVariables(folder)...)
	acts := classifier.Args(args)
	if len(acts) == 0 {
		return become(program, args)
	}
	return write(folder, program, Question{Args: args, Dir: dir, Acts: acts, Anonymous: !byAgent})
}

// scriptsVariables returns, as NAME=value, those that change how a command is read
// and that a script has set.
func scriptsVariables(folder string) (set []string) {
	session := sync.OnceValues(func() (Session, error) { return ownSession(folder) })
	for _, name := range classify.Variables() {
		if value := os.Getenv(name); value != "" {
			if s, _ := session(); value != s.Env[name] {
				set = append(set, name+"="+value)
			}
		}
	}
	return set
}

func write(folder, program string, q Question) int {
	s, err := ownSession(folder)
	q.Elsewhere = err == nil && q.Args[0] == "git" && !inSession(program, s.Dir, &q)
	conn, answer, err := ask(s, q)
	switch {
	case err != nil && (s.Lenient || q.Elsewhere):
	case err != nil:
		return fail(1, errors.New("refused, because the Pi session that could approve it is out of reach. "+
			classify.Summary(q.Acts)+" Run it again from a live session, or from your own terminal."))
	case answer.Refusal != "":
		return fail(1, errors.New(answer.Refusal))
	case answer.Report:
		status, failure := run(program, q.Args)
		report(conn, failure)
		return status
	}
	return become(program, q.Args)
}

// inSession reports whether the git command is aimed at the session's
// repository, a worktree of it or a submodule. If so, it fills in the working
// tree for the acts whose folder is not known.
func inSession(git, sessionDir string, q *Question) bool {
	plain := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_DIR=") || strings.HasPrefix(v, "GIT_WORK_TREE=") || strings.HasPrefix(v, "GIT_COMMON_DIR=")
	})
	home, _ := gitcli.Git{Program: git, Env: plain}.Locate(context.Background(), "-C", sessionDir)
	target, top := gitcli.Git{Program: git}.Locate(context.Background(), classify.GitOptions(q.Args[1:])...)
	if home == "" || !strings.HasPrefix(target+"/", home+"/") {
		return false
	}
	for i, act := range q.Acts {
		if (act.Dir == "" || len(plain) < len(os.Environ())) && target != "" {
			q.Acts[i].Dir, q.Acts[i].Paths, q.Acts[i].Plain = top, nil, false
		}
	}
	return true
}

func become(program string, args []string) int {
	return fail(126, fmt.Errorf("run %s: %w", program, syscall.Exec(program, args, os.Environ())))
}

// run stays behind to see how the program ends.
func run(program string, args []string) (status int, failure string) {
	child := &exec.Cmd{Path: program, Args: args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	signals := make(chan os.Signal, 1)
	for _, stop := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(stop) { // What nohup ignores, the program must ignore too.
			signal.Notify(signals, stop)
		}
	}
	if err := child.Start(); err != nil {
		return fail(126, err), err.Error()
	}
	go func() {
		for received := range signals {
			_ = child.Process.Signal(received) // It may have just ended.
		}
	}()
	err := child.Wait()
	if err == nil {
		return 0, ""
	}
	if wait, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), err.Error()
	}
	return child.ProcessState.ExitCode(), err.Error()
}

func fail(status int, err error) int {
	fmt.Fprintln(os.Stderr, "docket:", err)
	return status
}
