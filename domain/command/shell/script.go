package shell

import (
	"encoding/json"
	"slices"
	"strings"

	"docket/domain/command/argv"
)

// source returns the content of a file that is about to run, from the text or else from the disk.
func (w *walker) source(name, stdin string) string {
	content := w.read(name, stdin)
	if content != argv.Unknown() || w.scripts == nil || name == "" || !argv.Known(name) {
		return content
	}
	if script, ok := w.scripts(w.fileKey(name)); ok && w.spend(len(script)) {
		w.budget = maxScriptWork
		return script
	}
	return content
}

// scriptCalled returns the script that a command's first word names, if it does.
func (w *walker) scriptCalled(word string) (script string, ok bool) {
	if argv.Known(word) && !strings.Contains(word, "/") {
		return "", false
	}
	script, ok = w.files[w.fileKey(word)]
	if name := argv.Program(word); ok || slices.Contains(argv.Guarded, name) || runnerFor(name) != nil {
		return script, ok
	}
	script = w.source(word, argv.Unknown())
	return script, script != argv.Unknown()
}

// runFile runs a script by its #! line if it has one.
func (w *walker) runFile(script string, args []string, stdin string) string {
	first, _, _ := strings.Cut(script, "\n")
	if interpreter, ok := strings.CutPrefix(first, "#!"); ok {
		return w.nested(func() string { return w.exec(append(strings.Fields(interpreter), args...), stdin) })
	}
	return w.nested(func() string { return w.child(script, args[1:], stdin) })
}

// packageScript follows what "npm run NAME", "yarn NAME" and the like find in package.json.
func (w *walker) packageScript(operands []string, stdin string) {
	if argv.In(argv.At(operands, 0), "run run-script") {
		operands = operands[1:]
	}
	if len(operands) == 0 {
		return
	}
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(w.source("package.json", stdin)), &manifest) // Then it has none.
	for _, stage := range []string{"pre", "", "post"} {
		name := stage + operands[0]
		if script, ok := manifest.Scripts[name]; ok && w.vars["in script "+name] == nil {
			unmark := w.mark("in script " + name)
			w.child(script, nil, stdin)
			unmark()
		}
	}
}
