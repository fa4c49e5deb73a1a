package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"docket/domain/command/argv"
)

// specialRunners lists the programs that run commands in a way of their own.
func specialRunners() map[string]runner {
	return map[string]runner{
		"sh bash dash ash ksh mksh yash rbash": bourne.run,
		"zsh":                                  zsh.run,
		"fish":                                 fish.run,
		"csh tcsh":                             csh.run,
		"env genv":                             (*walker).env,
		"xargs gxargs":                         (*walker).xargs,
		"parallel":                             (*walker).parallel,
		"sem":                                  (*walker).semaphore,
		"env_parallel":                         (*walker).parallelWithFunctions,
		"parset":                               (*walker).parset,
		"find gfind":                           (*walker).find,
		"fd fdfind":                            (*walker).fd,
		"go nix":                               (*walker).packaged,
		"rtk":                                  (*walker).rtk,
		"docker podman nerdctl":                (*walker).container,
		"sed gsed":                             (*walker).sed,
		"tmux":                                 (*walker).tmux,
		"make gmake":                           (*walker).make,
		"hyperfine concurrently":               (*walker).eachArgument,
		"vi vim nvim ex sqlite3":               (*walker).escapes,
		"pwsh powershell":                      (*walker).pwsh,
		"cmd":                                  (*walker).cmd,
	}
}

func (w *walker) env(args []string, stdin string) string {
	a := argv.Spec("i|ignore-environment u|unset= C|chdir= S|split-string= a|argv0= P=").Leading(args)
	if a.Has("chdir") {
		w.set("PWD", argv.Join(w.dir(), a.Value("chdir")))
	}
	command := a.Operands
	if a.Has("ignore-environment") || argv.At(command, 0) == "-" {
		w.isolate()
	}
	if argv.At(command, 0) == "-" {
		command = command[1:]
	}
	if a.Has("split-string") {
		return w.exec(slices.Concat([]string{"env"}, w.split(a.Value("split-string")), command), stdin)
	}
	return w.exec(w.setAll(command), stdin)
}

func (w *walker) replaceAll(words []string, placeholder, item string) []string {
	replaced := make([]string, len(words))
	for i, word := range words {
		if w.spend(strings.Count(word, placeholder) * len(item)) {
			replaced[i] = strings.ReplaceAll(word, placeholder, item)
		}
	}
	return replaced
}

func (w *walker) xargs(args []string, stdin string) string {
	a := argv.Spec("I|J= i|replace? a|arg-file= d|delimiter= E= e|eof? L= l|max-lines? n|max-args= P|max-procs= s|max-chars= 0|null").Leading(args)
	if a.Has("arg-file") {
		stdin = w.read(a.Value("arg-file"), stdin)
	}
	command, placeholder := a.Operands, a.Value("J replace")
	if len(command) == 0 {
		return stdin
	}
	if placeholder == "" && a.Has("replace") {
		placeholder = "{}"
	}
	if placeholder != "" {
		return w.loop(lines(stdin), func(line string) string {
			return w.exec(w.replaceAll(command, placeholder, line), argv.Unknown())
		})
	}
	return w.loop(w.batches(a, stdin), func(batch string) string {
		return w.exec(slices.Concat(command, w.split(batch)), argv.Unknown())
	})
}

// batches returns, as shell text, the words that xargs adds to each command.
func (w *walker) batches(a argv.Args, stdin string) []string {
	if a.Has("L max-lines") {
		return lines(stdin)
	}
	items := lines(stdin)
	if !a.Has("null delimiter") {
		items = w.split(strings.Join(items, " "))
	}
	n, err := strconv.Atoi(a.Value("max-args"))
	if err != nil || n < 1 {
		n = MaxSize
	}
	var batches []string
	for batch := range slices.Chunk(items, n) {
		batches = append(batches, Quote(batch))
	}
	return batches
}

func (w *walker) find(args []string, stdin string) string {
	for i := 0; i < len(args); i++ {
		if !argv.In(args[i], "-exec -execdir -ok -okdir") {
			continue
		}
		action, start := args[i], i+1
		for i < len(args) && args[i] != ";" && (args[i] != "+" || args[i-1] != "{}") {
			i++
		}
		dir := "."
		if strings.HasSuffix(action, "dir") {
			dir = argv.Unknown()
		}
		w.loop(nil, func(file string) string {
			return w.in(dir, func() string { return w.exec(w.replaceAll(args[start:i], "{}", "./"+file), stdin) })
		})
	}
	return argv.Unknown() + "\n"
}

func (w *walker) fd(args []string, stdin string) string {
	if i := slices.IndexFunc(args, func(arg string) bool { return argv.In(arg, "-x -X --exec --exec-batch") }); i >= 0 {
		w.loop(nil, func(file string) string {
			return w.exec(append(w.replaceAll(args[i+1:], "{}", file), "./"+file), stdin)
		})
	}
	return argv.Unknown() + "\n"
}

func (w *walker) rtk(args []string, stdin string) string {
	command := argv.Spec("").Leading(args).Operands
	if argv.In(argv.At(command, 0), "proxy err test summary run") {
		command = argv.Spec("").Leading(command[1:]).Operands
		if len(command) == 1 {
			return w.child(command[0], nil, stdin)
		}
	}
	return w.exec(command, stdin)
}

// packaged follows "go run PACKAGE@VERSION", "go tool NAME" and "nix run FLAKE#NAME".
func (w *walker) packaged(args []string, stdin string) string {
	command, _, ok := wrapper{options: "C= tags= ldflags=", verbs: "run tool"}.read(args)
	name, _, _ := strings.Cut(argv.At(command, 0), "@")
	name = argv.Program(strings.TrimSuffix(name[strings.IndexByte(name, '#')+1:], "/"))
	switch {
	case ok && slices.Contains(argv.Guarded, name):
		if argv.At(command, 1) == "--" {
			command = command[1:]
		}
		return w.exec(append([]string{name}, command[1:]...), stdin)
	case argv.In(argv.At(args, 0), "develop shell"):
		w.guess(args, stdin)
	}
	return argv.Unknown()
}

func (w *walker) container(args []string, stdin string) string {
	if argv.In(argv.At(args, 0), "compose container") {
		args = args[1:]
	}
	p := wrapper{options: containerOptions, verbs: "exec run"}
	operands, options, ok := p.read(args)
	if !ok || len(operands) == 0 {
		return argv.Unknown()
	}
	w.set("PWD", argv.Unknown())
	command := slices.Concat(options[1].Values("entrypoint"), operands[1:])
	if image, _, _ := strings.Cut(operands[0], ":"); strings.HasSuffix(image, "/git") && !options[1].Has("entrypoint") {
		command = append([]string{"git"}, command...)
	}
	return w.exec(command, stdin)
}

func (w *walker) tmux(args []string, stdin string) string {
	operands := argv.Spec("L= S= f=").Leading(args).Operands
	command := argv.Spec("t= s= n= c= e= x= y= F=").Leading(argv.From(operands, 1)).Operands
	w.set("PWD", argv.Unknown())
	switch verb := argv.At(operands, 0); {
	case argv.In(verb, "send send-keys"):
		keys := strings.NewReplacer(" Enter", "\n", " C-m", "\n", " Space ", " ").Replace(strings.Join(command, " "))
		return w.child(keys, nil, stdin)
	case !argv.In(verb, "new new-session neww new-window splitw split-window run run-shell respawn-pane popup display-popup"):
		return argv.Unknown()
	case len(command) == 1:
		return w.child(command[0], nil, stdin)
	}
	return w.exec(command, stdin)
}

// eachArgument follows a program each of whose arguments may be shell text.
func (w *walker) eachArgument(args []string, stdin string) string {
	for _, arg := range argv.Spec("n|command-name|names=").Parse(args).Words() {
		w.child(arg, nil, stdin)
	}
	return argv.Unknown()
}

// sed follows GNU sed's e command and flag.
func (w *walker) sed(args []string, stdin string) string {
	a := argv.Spec("e|expression= f|file= i|in-place?").Parse(args)
	script := cmp.Or(strings.Join(a.Values("expression"), "\n"), argv.At(a.Words(), 0))
	out := w.derived(stdin, script) + "\n"
	for _, line := range lines(script) {
		if text, ok := strings.CutPrefix(strings.TrimLeft(line, "0123456789$, "), "e "); ok {
			w.child(text, nil, argv.Unknown())
		} else if strings.HasPrefix(line, "s/") && strings.HasSuffix(line, "/e") {
			w.child(out, nil, argv.Unknown())
		}
	}
	return out
}

// escapes follows the shell escapes among the arguments of an editor.
func (w *walker) escapes(args []string, stdin string) string {
	for _, arg := range args {
		for _, prefix := range []string{"!", "silent !", ".shell ", ".system "} {
			if text, ok := strings.CutPrefix(strings.TrimLeft(arg, "+:"), prefix); ok {
				w.child(text, nil, stdin)
			}
		}
	}
	return argv.Unknown()
}
