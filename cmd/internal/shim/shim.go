// Package shim catches the writes that the agent's scripts make. Shims take the
// place of git and the forges' programs on the PATH: reads become the real program
// at once, and writes first ask the session's sidecar. Hooks, and a mirror of git's
// own programs, do the same for a git that passes them by.
package shim

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"docket/domain/command/argv"
	"docket/domain/command/classify"
)

// Invoked reports whether the binary was started under the name of a shim or a helper.
func Invoked(args []string) bool {
	return len(args) > 0 && (slices.Contains(Programs, filepath.Base(args[0])) || slices.Contains(Helpers, filepath.Base(args[0])))
}

// Main runs the shim or helper. It returns an exit status unless it becomes another program.
func Main(args []string) int {
	switch filepath.Base(args[0]) {
	case hookProgram:
		if argv.At(args, 1) == launching && len(args) > 2 {
			return launch(filepath.Dir(args[0]), args[2], args[3:])
		}
		return hook(filepath.Dir(args[0]), argv.At(args, 1))
	case editorProgram:
		return edit(filepath.Dir(args[0]), args[1:])
	}
	folder, program, err := Locate(args[0])
	args = append([]string{filepath.Base(args[0])}, args[1:]...)
	switch {
	case err != nil:
		return fail(127, err)
	case argv.At(args, 1) == ProbeOption:
		return probe(folder)
	case startedByUser():
		Leave()
		return become(program, args)
	}
	return guard(folder, program, args)
}

func guard(folder, program string, args []string) int {
	outer := enclosing()
	leaveGuard()
	dir, _ := syscall.Getwd() // The program will complain if there is none.
	q := newQuestion(folder, dir, args)
	if len(q.Acts) == 0 && (args[0] != "git" || !classify.GitMayRunScripts(args[1:])) {
		return become(program, args)
	}
	p, err := seekPermission(folder, program, outer, q)
	if err != nil {
		return fail(1, err)
	}
	switch s, _ := ownSession(folder); {
	case p.within == nil:
	case args[0] == "git":
		s.watch(program, *p.within, prePush).export()
	default:
		p.within.Forge = true
		s.watch(s.Git, *p.within).export()
	}
	if p.report == nil {
		return become(program, args)
	}
	status, failure := run(program, args)
	report(p.report, failure)
	return status
}

// probe shows that a shim is first on the PATH, and that its sidecar answers.
func probe(folder string) int {
	s, _ := ownSession(folder) // Without one there is no socket either.
	if _, _, err := ask(s, Question{}); err != nil {
		return fail(1, fmt.Errorf("the shim cannot reach the sidecar: %w", err))
	}
	fmt.Println(map[bool]string{false: ProbeGuarding, true: ProbeLenient}[s.Lenient])
	return 0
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
