package shell

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
)

const (
	shells = "sh bash dash ash zsh ksh mksh yash fish csh tcsh rbash"
	// inert programs never run their arguments, whatever those look like.
	inert = ": true false test [ man info help tldr whatis apropos whereis hash complete compgen getopts " +
		"grep egrep fgrep rg ag ack ls tree stat file wc head tail less more sort uniq cut tr jq yq diff cmp " +
		"touch mkdir rmdir rm ln chmod chown tar zip unzip du basename dirname realpath readlink column paste " +
		"apt apt-get apt-cache apk dnf yum pacman brew port choco winget snap pip pip3 gem cargo " +
		"curl wget pgrep pkill killall ps logger notify-send say cowsay figlet code bat nano pytest"
)

// exec runs a program, which unlike a builtin cannot change the shell.
func (w *walker) exec(args []string, stdin string) string {
	if len(args) == 0 || !w.spend(stepCost+size(args)) {
		return ""
	}
	if rest := w.afterUnknown(args); rest != nil && w.funcs[rest[0]] == nil { // A wrapper has come before it.
		return w.in(argv.Unknown(), func() string { return w.builtin(rest, stdin) })
	}
	if out, known := w.observe(args, stdin); known {
		return out
	}
	name := argv.Program(args[0])
	if out, ok := w.filter(name, args[1:], stdin); ok {
		return out
	}
	if script, ok := w.scriptCalled(args[0]); ok {
		return w.runFile(script, args, stdin)
	}
	if run := runnerFor(name); run != nil {
		return w.subshell(func() string { return run(w, args[1:], stdin) })
	}
	w.scoped(func() string {
		w.visit(Call{Args: args, Dir: w.dir(), Stdin: stdin, Guessed: w.vars[guessing] != nil, w: w})
		if !slices.Contains(argv.Guarded, name) && mayWrap(name) {
			w.startUp(w.sourcing(bourne.variable), stdin) // It may be a script, or start one.
			w.guess(args[1:], stdin)
		}
		return ""
	})
	sources := append([]string{stdin}, args[1:]...)
	if name == "ls" || slices.ContainsFunc(args, func(arg string) bool { return argv.In(arg, "--name-only ls-files status") }) {
		sources = append(sources, argv.Unknown(argv.File))
	}
	return w.derived(sources...) + "\n"
}

// mayWrap reports whether a program that no table lists could be a wrapper.
func mayWrap(name string) bool {
	verb, _, _ := strings.Cut(name, "-")
	return !argv.In(name, inert) && !argv.In(path.Ext(name), ".py .js .mjs .ts .rb .pl") && !argv.In(verb, "get select out add")
}

// guess allows for wrappers that no table lists: "retry 3 git push".
func (w *walker) guess(args []string, stdin string) {
	for i, arg := range args {
		name := argv.Program(arg)
		if slices.Contains(argv.Guarded, name) {
			w.visit(Call{Args: args[i:], Dir: argv.Unknown(), Stdin: stdin, Guessed: true, w: w})
			return
		}
		option, text, attached := strings.Cut(arg, "=")
		if !attached {
			text = argv.At(args, i+1)
		}
		if argv.In(option, "-c -x --command --cmd --exec --run") && strings.Contains(text, " ") && couldInvolveGuarded(text) {
			// Text for another language, such as SQL, need not parse.
			if _, err := parse(text, syntax.LangBash); err == nil {
				w.set(guessing)
				w.in(argv.Unknown(), func() string { return w.child(text, nil, stdin) })
				return
			}
		}
		if argv.In(name, shells) && strings.HasPrefix(argv.At(args, i+1), "-") {
			w.in(argv.Unknown(), func() string { return w.exec(args[i:], stdin) })
			return
		}
	}
}

// filter returns the output of the programs that commonly carry a command's
// text from one place to another.
func (w *walker) filter(name string, args []string, stdin string) (string, bool) {
	switch name {
	case "echo":
		for len(args) > 0 && argv.In(args[0], "-n -e -E -ne -en") {
			args = args[1:]
		}
		// Whether echo decodes \n depends on the shell, so assume that it does.
		return strings.ReplaceAll(strings.Join(args, " "), `\n`, "\n") + "\n", true
	case "printf":
		return w.printf(argv.Spec("v=").Leading(args)), true
	case "pwd":
		return w.dir() + "\n", true
	case "which", "type":
		return argv.At(args, len(args)-1) + "\n", true
	case "cat":
		return w.concatenate(argv.Spec("").Parse(args).Words(), stdin), true
	case "tee":
		a := argv.Spec("a|append").Parse(args)
		for _, file := range a.Words() {
			w.write(file, stdin, a.Has("append"))
		}
		return stdin, true
	case "cp", "mv", "install":
		if files := argv.Spec("m=").Parse(args).Words(); len(files) == 2 {
			w.write(files[1], w.read(files[0], stdin), false)
		}
		return "", true
	case "base64":
		a := argv.Spec("d|D|decode w=").Parse(args)
		text, err := base64.StdEncoding.DecodeString(w.concatenate(a.Words(), stdin))
		return string(text), err == nil && a.Has("decode")
	}
	return "", false
}

func (w *walker) concatenate(files []string, stdin string) string {
	if len(files) == 0 {
		return stdin
	}
	var out strings.Builder
	for _, file := range files {
		if content := w.read(file, stdin); w.spend(len(content)) {
			out.WriteString(content)
		}
	}
	return out.String()
}

func (w *walker) printf(a argv.Args) string {
	var out strings.Builder
	format, args := argv.At(a.Operands, 0), append([]string{}, argv.From(a.Operands, 1)...)
	for {
		text, used, err := expand.Format(&expand.Config{}, format, args)
		if err != nil || !w.spend(len(text)+len(format)) {
			out.WriteString(w.derived(a.Operands...))
			break
		}
		out.WriteString(text)
		args = argv.From(args, used)
		if used == 0 || len(args) == 0 {
			break
		}
	}
	if a.Has("v") {
		w.set(a.Value("v"), out.String())
		return ""
	}
	return out.String()
}
