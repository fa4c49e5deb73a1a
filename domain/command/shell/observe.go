package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Observer is told more than Start.Visit is.
type Observer interface {
	// Run sees each program, also one that only runs another or carries text. If
	// it knows what the program prints, that is used and the program not visited.
	Run(Call) (output string, known bool)
	// Redirect sees each file that output is sent to.
	Redirect(dir, file string)
}

// Trace is an Observer of the programs alone.
type Trace func(args []string, stdin string)

// Run implements Observer.
func (t Trace) Run(call Call) (string, bool) {
	t(call.Args, call.Stdin)
	return "", false
}

// Redirect implements Observer.
func (Trace) Redirect(_, _ string) {}

func (w *walker) observe(args []string, stdin string) (output string, known bool) {
	if w.observer == nil {
		return "", false
	}
	return w.observer.Run(Call{Args: args, Dir: w.dir(), Stdin: stdin, Guessed: w.vars[guessing] != nil, w: w})
}

func (w *walker) observeOutput(r *syntax.Redirect, target string) {
	if w.observer != nil && !namesDescriptor(r, target) {
		w.observer.Redirect(w.dir(), target)
	}
}

// namesDescriptor tells 2>&1 from >&file.
func namesDescriptor(r *syntax.Redirect, target string) bool {
	return r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == ""
}
