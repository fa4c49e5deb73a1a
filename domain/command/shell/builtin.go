package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
)

type function struct {
	body *syntax.Stmt
	// generation is that of the defining shell. Only an exported function
	// exists in later ones.
	generation int
	exported   bool
	// calls counts the calls in progress, and locals is what they must restore.
	calls  int
	locals []change
}

func (w *walker) define(c *syntax.FuncDecl, stdin string) string {
	if c.Name == nil { // zsh runs a nameless function at once.
		return w.block([]*syntax.Stmt{c.Body}, stdin)
	}
	w.funcs[c.Name.Value] = &function{body: c.Body, generation: w.generation}
	// A definition lives in a variable too, so that one made in a subshell or
	// under a condition does not hide the program of the same name.
	w.set(c.Name.Value+"()", "defined")
	if c.Name.Value == "command_not_found_handle" {
		return w.call(w.funcs[c.Name.Value], []string{argv.Unknown()}, stdin)
	}
	return ""
}

func (w *walker) declare(c *syntax.DeclClause, stdin string) {
	running := w.funcs[argv.At(w.vars["FUNCNAME"], 0)]
	for _, a := range c.Args {
		if a.Name != nil && a.Naked && w.funcs[a.Name.Value] != nil {
			w.funcs[a.Name.Value].exported = true
		}
		if a.Name != nil && running != nil && c.Variant.Value == "local" {
			running.locals = append(running.locals, change{a.Name.Value, w.vars[a.Name.Value]})
		}
		w.assign(a, stdin)
	}
}

func (w *walker) restore(changes []change) {
	for _, c := range slices.Backward(changes) {
		w.replace(c.name, c.old)
	}
}

func (w *walker) simple(c *syntax.CallExpr, stdin string) string {
	args := w.fields(c.Args, stdin)
	var temporary []change
	for _, a := range c.Assigns {
		if len(args) > 0 && a.Name != nil {
			temporary = append(temporary, change{a.Name.Value, w.vars[a.Name.Value]})
		}
		w.assign(a, stdin)
	}
	if len(args) == 0 {
		return ""
	}
	defer w.restore(temporary)
	if text, ok := w.aliases[args[0]]; ok && c.Args[0].Lit() == args[0] {
		delete(w.aliases, args[0])
		defer func() { w.aliases[args[0]] = text }()
		if next, ok := w.aliases[argv.At(args, 1)]; ok && strings.HasSuffix(text, " ") {
			return w.eval(text+next+" "+Quote(argv.From(args, 2)), stdin)
		}
		return w.eval(text+" "+Quote(args[1:]), stdin)
	}
	return w.dispatch(args, stdin)
}

// afterUnknown returns the command that is left if the unknown text at the start of args is
// empty, as in ${SUDO}git or $run eval, provided that it is one of consequence.
func (w *walker) afterUnknown(args []string) []string {
	namesProgram := func(clue string) bool { return argv.HasClue(args[0], clue) }
	if argv.Known(args[0]) || namesProgram(argv.Unrelated) || slices.ContainsFunc(argv.Guarded, namesProgram) {
		return nil
	}
	i := slices.IndexFunc(args, func(arg string) bool { return argv.Fill(arg, "") != "" })
	if name := argv.Fill(argv.At(args, i), ""); slices.Contains(argv.Guarded, name) || w.funcs[name] != nil || argv.In(name, "eval command builtin exec") {
		return append([]string{name}, args[i+1:]...)
	}
	return nil
}

func (w *walker) dispatch(args []string, stdin string) string {
	if rest := w.afterUnknown(args); rest != nil {
		out := w.in(argv.Unknown(), func() string { return w.dispatch(rest, stdin) })
		if w.funcs[rest[0]] == nil { // A function's name, such as push, may as well be an argument.
			return out
		}
	}
	f, definition := w.funcs[args[0]], w.vars[args[0]+"()"]
	if f == nil || definition == nil || f.generation != w.generation && !f.exported {
		return w.builtin(args, stdin)
	}
	defer w.restore([]change{{"FUNCNAME", w.vars["FUNCNAME"]}})
	w.set("FUNCNAME", args[0])
	out := w.call(f, args[1:], stdin)
	if !argv.Known(argv.At(definition, 0)) {
		out += w.builtin(args, stdin)
	}
	return out
}

// call follows recursion a few levels, the last of them with unknown arguments.
func (w *walker) call(f *function, args []string, stdin string) string {
	const levels = 3
	if f.calls > levels {
		return argv.Unknown()
	}
	if f.calls == levels {
		args = []string{w.anyOf(args)}
	}
	outer := f.locals
	f.calls, f.locals = f.calls+1, []change{{"@", w.vars["@"]}}
	w.set("@", args...)
	out := w.nested(func() string { return w.stmt(f.body, stdin) })
	w.restore(f.locals)
	f.calls, f.locals = f.calls-1, outer
	return out
}

func (w *walker) eval(text, stdin string) string {
	return w.nested(func() string { return w.script(text, stdin) })
}

func (w *walker) builtin(args []string, stdin string) string {
	rest := args[1:]
	operands := argv.Spec("").Leading(rest).Operands
	switch args[0] {
	case "command", "builtin":
		if len(operands) == 0 || argv.Spec("").Leading(rest).Has("v V") {
			return argv.At(operands, 0) + "\n"
		}
		return w.nested(func() string { return w.builtin(operands, stdin) })
	case "eval":
		return w.eval(strings.Join(operands, " "), stdin)
	case "source", ".":
		if len(operands) > 1 {
			defer w.restore([]change{{"@", w.vars["@"]}})
			w.set("@", operands[1:]...)
		}
		return w.eval(w.source(argv.At(operands, 0), stdin), argv.Unknown())
	case "trap":
		if len(operands) > 1 {
			w.subshell(func() string { return w.script(operands[0], stdin) })
			w.traps = append(w.traps, operands[0])
			w.set("trap " + operands[0]) // It ends with a subshell, as variables do.
		}
	case "cd", "pushd", "popd":
		w.changeDirectory(args[0], argv.At(operands, 0))
	case "set":
		if a := argv.Spec("o=").Leading(rest); slices.Contains(rest, "--") || len(a.Operands) > 0 && !strings.HasPrefix(a.Operands[0], "+") {
			w.set("@", a.Operands...)
		}
	case "shift":
		w.shift(argv.At(rest, 0))
	case "unset":
		for _, name := range operands {
			w.set(name)
			w.replace(name+"()", nil)
		}
	case "alias":
		for _, definition := range operands {
			if name, text, ok := strings.Cut(definition, "="); ok {
				w.aliases[name] = text
			}
		}
	case "hash":
		if a := argv.Spec("p=").Leading(rest); a.Has("p") {
			w.aliases[argv.At(a.Operands, 0)] = Quote(a.Values("p"))
		}
	case "read", "mapfile", "readarray":
		w.readInto(args[0], rest, stdin)
	default:
		return w.exec(args, stdin)
	}
	return ""
}

func (w *walker) changeDirectory(verb, target string) {
	switch {
	case verb == "popd":
		stack := w.vars["DIRSTACK"]
		target = argv.Unknown()
		if len(stack) > 0 {
			target = stack[0]
		}
		w.set("DIRSTACK", argv.From(stack, 1)...)
	case verb == "pushd":
		w.set("DIRSTACK", append([]string{w.dir()}, w.vars["DIRSTACK"]...)...)
	case target == "":
		target = argv.At(w.parameter("HOME"), 0)
	case target == "-":
		target = argv.At(w.parameter("OLDPWD"), 0)
	}
	if argv.Opaque(target) || isPattern(target) {
		target = argv.Unknown()
	}
	w.set("OLDPWD", w.dir())
	w.set("PWD", argv.Join(w.dir(), target))
}

func (w *walker) shift(count string) {
	n, err := strconv.Atoi(count)
	if err != nil || n < 0 {
		n = 1
	}
	args := w.parameter("@")
	if argv.Opaque(argv.At(args, len(args)-1)) {
		n = min(n, len(args)-1)
	}
	w.set("@", argv.From(args, n)...)
}

func (w *walker) readInto(verb string, args []string, stdin string) {
	w.spend(len(stdin))
	if verb != "read" {
		w.set(argv.At(argv.Spec("d= n= O= s= u= C= c=").Leading(args).Operands, 0), lines(stdin)...)
		return
	}
	a := argv.Spec("a= d= i= n= N= p= t= u=").Leading(args)
	if a.Has("u") {
		stdin = w.read("/dev/fd/"+a.Value("u"), stdin)
	}
	if !a.Has("d") {
		stdin, _, _ = strings.Cut(stdin, "\n")
	}
	words, names := strings.Fields(stdin), a.Operands
	if a.Has("a") {
		w.set(a.Value("a"), words...)
	}
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	for i, name := range names {
		switch {
		case !argv.Known(stdin) || len(names) > 1 && argv.At(w.vars["IFS"], 0) != "":
			w.set(name, w.derived(stdin, argv.Variable(name)))
		case i == len(names)-1:
			w.set(name, strings.Join(argv.From(words, i), " "))
		default:
			w.set(name, argv.At(words, i))
		}
	}
}
