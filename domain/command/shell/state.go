package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
)

// These are kept as variables, which no text can name, so that they end with
// their subshell.
const (
	inBackground = "in background"
	guessing     = "in a guess"
	isolated     = "without the environment"
	inLoop       = "in a loop"
	inOpenLoop   = "in a loop with no known end"
)

// change is a variable's earlier value, nil if it had none. Keeping changes
// instead of copies makes a subshell cost only what it alters.
type change struct {
	name string
	old  []string
}

func (w *walker) set(name string, values ...string) {
	if w.assigned != nil && len(values) == 1 {
		w.assigned(name, values[0])
	}
	w.replace(name, append([]string{}, values...))
}

func (w *walker) replace(name string, values []string) {
	w.spend(len(values))
	w.journal = append(w.journal, change{name, w.vars[name]})
	w.store(name, values)
}

func (w *walker) store(name string, values []string) {
	if values == nil {
		delete(w.vars, name)
		return
	}
	w.vars[name] = values
}

// isolate forgets the environment, as env -i and sudo do.
func (w *walker) isolate() {
	w.replace(isolated, []string{})
	w.replace("PATH", []string{"/usr/local/bin:/usr/bin:/bin"})
}

// setAll performs the NAME=value words that lead the list and returns the rest.
func (w *walker) setAll(words []string) []string {
	for i, word := range words {
		name, value, ok := strings.Cut(word, "=")
		if !ok || !syntax.ValidName(name) {
			return words[i:]
		}
		w.set(name, value)
	}
	return nil
}

// mark turns one of the states above on, until the function that it returns is called.
func (w *walker) mark(state string) (unmark func()) {
	before := w.vars[state]
	w.store(state, []string{})
	return func() { w.store(state, before) }
}

func (w *walker) dir() string { return argv.At(w.vars["PWD"], 0) }

// subshell runs f one level deeper and forgets the variables that it set.
func (w *walker) subshell(f func() string) string {
	return w.nested(func() string { return w.scoped(f) })
}

// scoped runs f and forgets the variables that it set.
func (w *walker) scoped(f func() string) string {
	mark := len(w.journal)
	out := f()
	for _, c := range slices.Backward(w.journal[mark:]) {
		w.store(c.name, c.old)
	}
	w.journal = w.journal[:mark]
	return out
}

// in runs f in another directory.
func (w *walker) in(dir string, f func() string) string {
	before := w.vars["PWD"]
	w.store("PWD", []string{argv.Join(w.dir(), dir)})
	defer w.store("PWD", before)
	return w.nested(f)
}

// derived is argv.Derived, paid for.
func (w *walker) derived(sources ...string) string {
	if !w.spend(size(sources)) {
		return argv.Unknown()
	}
	return argv.Derived(sources...)
}

func size(words []string) int {
	n := len(words)
	for _, word := range words {
		n += len(word)
	}
	return n
}

func (w *walker) assign(a *syntax.Assign, stdin string) {
	if a.Name == nil {
		w.setAll(w.fields([]*syntax.Word{a.Value}, stdin))
		return
	}
	name := a.Name.Value
	old := w.vars[name]
	switch {
	case a.Naked:
	case a.Array != nil:
		var values []string
		if a.Append {
			values = slices.Clone(old)
		}
		for _, element := range a.Array.Elems {
			values = append(values, w.fields([]*syntax.Word{element.Value}, stdin)...)
		}
		w.set(name, values...)
	case a.Index != nil:
		w.set(name, w.withElement(old, w.index(a.Index), w.text(a.Value, stdin))...)
	case a.Append:
		w.set(name, argv.At(old, 0)+w.text(a.Value, stdin))
	default:
		w.set(name, w.text(a.Value, stdin))
	}
}

func (w *walker) withElement(array []string, index, value string) []string {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i > len(array) {
		return []string{w.anyOf(append(slices.Clone(array), value))}
	}
	return slices.Concat(array[:i], []string{value}, argv.From(array, i+1))
}

// read returns the content of a file, as far as the text decides it.
func (w *walker) read(name, stdin string) string {
	if argv.In(name, "- /dev/stdin /dev/fd/0 /proc/self/fd/0") {
		return stdin
	}
	if content, ok := w.files[w.fileKey(name)]; ok && w.spend(len(content)) {
		return content
	}
	return argv.Unknown()
}

func (w *walker) write(name, content string, appending bool) {
	key := w.fileKey(name)
	if appending {
		content = w.files[key] + content
	}
	if key != "/dev/null" && w.spend(len(content)/16) {
		w.files[key] = content
	}
}

// fileKey lets a name with unknown parts, such as one from mktemp, match itself.
func (w *walker) fileKey(name string) string {
	if key := argv.Join(w.dir(), name); argv.Known(key) {
		return key
	}
	return strings.TrimPrefix(name, "./")
}
