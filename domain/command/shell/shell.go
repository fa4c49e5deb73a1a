// Package shell finds the programs that a command line would run, without
// running anything. It follows both sides of every condition, keeps track of
// the variables, functions and files that the text itself defines, and looks
// through the programs whose job is to run another.
package shell

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
)

// The limits past which a text is given up on.
const (
	MaxSize  = 1 << 20
	MaxDepth = 64

	// maxWork bounds the bytes of text handled, which loops, functions and
	// variables can multiply. A statement counts as stepCost bytes.
	maxWork  = 64 * MaxSize
	stepCost = 32
	// maxScriptWork takes its place once a script is read, since those that are run every day can be long.
	maxScriptWork = maxWork / 8
	// maxRounds is how many items of a loop are followed one by one.
	maxRounds = 32
)

// The reasons why a text, or part of one, was not followed.
var (
	ErrSize   = errors.New("it is longer than 1 MiB")
	ErrDepth  = errors.New("it is nested more than 64 deep")
	ErrWork   = errors.New("it expands to too many commands")
	ErrSyntax = errors.New("it does not parse, and it mentions git, gh, glab, tea or docket")
)

// Call is one run of a program. Its methods work only during the visit.
type Call struct {
	Args  []string
	Dir   string
	Stdin string
	// Guessed is set when an unfamiliar program merely has Args among its own
	// arguments, and so may or may not run them.
	Guessed bool

	w *walker
}

// Background reports whether the text may end before the call begins.
func (c Call) Background() bool { return c.w.vars[inBackground] != nil }

// Isolated reports whether the call is without the environment that the text began with.
func (c Call) Isolated() bool { return c.w.vars[isolated] != nil }

// Loop reports whether the call is in a loop, and whether the text leaves open
// how often that runs. Otherwise each round is visited.
func (c Call) Loop() (inside, open bool) { return c.w.vars[inLoop] != nil, c.w.vars[inOpenLoop] != nil }

// Env returns the value that the text gave a variable.
func (c Call) Env(name string) (string, bool) {
	values, ok := c.w.vars[name]
	return argv.At(values, 0), ok && c.w.spend(len(argv.At(values, 0)))
}

// Split divides text into words by its quotes, and expands nothing.
func (c Call) Split(text string) []string { return c.w.split(text) }

// File returns what the text wrote to a file, or else unknown text.
func (c Call) File(name string) string { return c.w.read(name, c.Stdin) }

// Script follows shell text that the program runs in dir.
func (c Call) Script(dir, text string, args ...string) {
	c.w.in(dir, func() string { return c.w.child(text, args, c.Stdin) })
}

// Exec follows a command that the program runs in dir.
func (c Call) Exec(dir string, args []string) {
	c.w.in(dir, func() string { return c.w.exec(args, c.Stdin) })
}

// Start is where a text begins to run.
type Start struct {
	Dir string
	// Env holds the variables whose values may be relied on, as NAME=value.
	Env []string
	// Visit is called for each program that would run.
	Visit func(Call)
	// Observer may be nil.
	Observer Observer
	// Assign, if set, sees each value that a variable is given.
	Assign func(name, value string)
	// Scripts, if set, is asked for each file that is run and that the text has not
	// written. Its path is relative if the folder is not known.
	Scripts func(file string) (content string, ok bool)
}

// Bash follows a text in the language of bash and its relatives.
func (s Start) Bash(text string) error {
	return s.walk(len(text), func(w *walker) { w.toExit(text, argv.Unknown()) })
}

// PowerShell follows a PowerShell text.
func (s Start) PowerShell(text string) error {
	return s.walk(len(text), func(w *walker) { w.powerShell(text) })
}

// Exec follows a command that is already split into words.
func (s Start) Exec(args []string) error {
	return s.walk(0, func(w *walker) { w.exec(args, argv.Unknown()) })
}

func (s Start) walk(size int, run func(*walker)) error {
	if size > MaxSize {
		return ErrSize
	}
	w := &walker{
		visit:    s.Visit,
		observer: s.Observer,
		assigned: s.Assign,
		scripts:  s.Scripts,
		budget:   maxWork,
		vars:     map[string][]string{"PWD": {s.Dir}},
		funcs:    map[string]*function{},
		aliases:  map[string]string{},
		files:    map[string]string{},
		choices:  map[string][][]string{},
	}
	w.setAll(s.Env)
	run(w)
	return w.err
}

// walker is the shell's state. Its methods that run something take the
// standard input and return the standard output.
type walker struct {
	visit    func(Call)
	observer Observer
	assigned func(name, value string)
	scripts  func(file string) (string, bool)
	vars     map[string][]string
	journal  []change
	funcs    map[string]*function
	aliases  map[string]string
	traps    []string
	files    map[string]string
	// choices holds the values that some unknown texts stand for.
	choices map[string][][]string

	// generation counts the shells between the first and the current one.
	generation   int
	depth        int
	work, budget int
	err          error
}

// spend accounts for work and reports whether there is room for more.
func (w *walker) spend(bytes int) bool {
	w.work += bytes
	if w.work > w.budget && w.err == nil {
		w.err = ErrWork
	}
	return w.work <= w.budget
}

// nested runs f one level deeper.
func (w *walker) nested(f func() string) string {
	if w.depth >= MaxDepth {
		w.err, w.work = ErrDepth, maxWork+1
		return ""
	}
	w.depth++
	defer func() { w.depth-- }()
	return f()
}

// script runs text in the current shell.
func (w *walker) script(text, stdin string) string {
	if !w.spend(len(text) + 16*stepCost) {
		return ""
	}
	text = strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\uFEFF")
	file, err := parse(text, syntax.LangBash)
	if err != nil && !errors.Is(err, ErrDepth) {
		file, err = parse(text, syntax.LangZsh)
	}
	switch {
	case err == nil:
		return w.stmts(file.Stmts, stdin)
	case errors.Is(err, ErrDepth):
		w.err = ErrDepth
	case couldInvolveGuarded(text):
		w.err = ErrSyntax
	}
	return argv.Unknown()
}

// child runs text in a new shell with the given positional parameters.
func (w *walker) child(text string, args []string, stdin string) string {
	return w.childAfter(nil, text, args, stdin)
}

// childAfter is child for a shell that first runs the start-up texts.
func (w *walker) childAfter(startup []string, text string, args []string, stdin string) string {
	w.generation++
	defer func() { w.generation-- }()
	return w.scoped(func() string {
		w.set("@", args...)
		w.startUp(startup, stdin)
		return w.toExit(text, stdin)
	})
}

// toExit runs a shell's whole text, and then its traps, which may use what was
// defined after they were set.
func (w *walker) toExit(text, stdin string) string {
	mark := len(w.traps)
	out := w.script(text, stdin)
	for _, trap := range w.traps[mark:] {
		if w.vars["trap "+trap] != nil {
			w.eval(trap, stdin)
		}
	}
	w.traps = w.traps[:mark]
	return out
}

func couldInvolveGuarded(text string) bool {
	unquoted := strings.NewReplacer(`"`, "", `'`, "", `\`, "").Replace(text)
	return slices.ContainsFunc(argv.Guarded, func(program string) bool {
		return argv.Mentions(text, program) || argv.Mentions(unquoted, program)
	})
}

func parse(text string, language syntax.LangVariant) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(language)).Parse(shallowReader{strings.NewReader(text)}, "")
}

// shallowReader fails once its caller has recursed far past MaxDepth. The
// parser has no limit of its own, and a stack overflow cannot be recovered.
type shallowReader struct{ text *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(64*MaxDepth, make([]uintptr, 1)) > 0 {
		return 0, ErrDepth
	}
	return r.text.Read(p)
}
