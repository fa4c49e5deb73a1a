package shell

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/command/argv"
)

// startingUp is a state like those in state.go. A shell that a start-up file
// starts would read the file again, without end.
const startingUp = "in a start-up file"

// dialect names the files, below the home folder, that a shell reads as it starts and ends.
type dialect struct {
	always, login, interactive string
	// folder is the variable that moves them, and variable the one that names a further file.
	folder, variable string
}

var (
	bourne = dialect{
		login:       "/etc/profile .bash_profile .bash_login .profile .bash_logout",
		interactive: "/etc/bash.bashrc .bashrc .kshrc .mkshrc", variable: "BASH_ENV",
	}
	zsh = dialect{
		always: "/etc/zshenv /etc/zsh/zshenv .zshenv", login: ".zprofile .zlogin .zlogout", interactive: ".zshrc", folder: "ZDOTDIR",
	}
	fish = dialect{always: ".config/fish/config.fish fish/config.fish", folder: "XDG_CONFIG_HOME"}
	csh  = dialect{always: ".cshrc .tcshrc", login: ".login .logout"}
)

// run follows sh, bash or a relative.
func (d dialect) run(w *walker, args []string, stdin string) string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "-c"; i++ {
		if argv.In(args[i], "+o +O +e +x +u") { // The negative forms read like the positive.
			args[i] = "-" + args[i][1:]
		}
	}
	spec := argv.Spec("c|command o= O= rcfile|init-file= l|login i|interactive ")
	if d == fish {
		spec += "C|init-command="
	}
	a := spec.Leading(args)
	operands, startup := a.Operands, d.startup(w, a)
	switch {
	case a.Has("n version help") || a.Value("o") == "noexec":
		return ""
	case a.Has("command"):
		if len(operands) > 1 {
			w.set("0", operands[1])
		}
		return w.childAfter(startup, argv.At(operands, 0), argv.From(operands, 2), stdin)
	case a.Has("s") || len(operands) == 0:
		return w.childAfter(startup, stdin, operands, argv.Unknown())
	}
	w.replace("0", operands[:1:1])
	w.replace("BASH_SOURCE", operands[:1:1])
	return w.childAfter(startup, w.source(operands[0], stdin), operands[1:], argv.Unknown())
}

// startup returns the shell text that runs besides what the shell was given.
func (d dialect) startup(w *walker, a argv.Args) []string {
	names := d.always
	if a.Has("login") && !a.Has("noprofile") {
		names += " " + d.login
	}
	if a.Has("interactive") && !a.Has("norc init-file") {
		names += " " + d.interactive
	}
	if a.Has("no-rcs no-config") || d != bourne && a.Has("f") {
		names = ""
	}
	folder, files := cmp.Or(argv.At(w.vars[d.folder], 0), argv.At(w.parameter("HOME"), 0)), a.Values("init-file")
	for name := range strings.FieldsSeq(names) {
		if name[0] != '/' {
			name = folder + "/" + name
		}
		files = append(files, name)
	}
	texts := slices.Concat(a.Values("init-command"), w.sourcing(d.variable))
	for _, file := range files {
		texts = append(texts, w.files[w.fileKey(file)])
	}
	if a.Has("x") {
		texts = append(texts, w.expanding(":", "PS4")...)
	}
	if a.Has("interactive") {
		texts = append(texts, w.sourcing("ENV")...)
	}
	if a.Has("interactive") && !a.Has("command") {
		texts = append(texts, prompting)
	}
	return texts
}

// prompting is what an interactive shell runs for a prompt, which its files may have set.
const prompting = `eval "${PROMPT_COMMAND[@]:-:}"; eval ": \"${PS0:-}${PS1:-}\""`

func (w *walker) sourcing(variable string) []string { return w.expanding(".", variable) }

// expanding returns a command that is given the variable's value, expanded once more.
func (w *walker) expanding(command, variable string) []string {
	if value := argv.At(w.vars[variable], 0); value != "" {
		return []string{command + ` "` + value + `"`}
	}
	return nil
}

// startUp runs the texts in the current shell.
func (w *walker) startUp(texts []string, stdin string) {
	if len(texts) == 0 || w.vars[startingUp] != nil {
		return
	}
	defer w.mark(startingUp)()
	for _, text := range texts {
		if text != "" {
			w.eval(text, stdin)
		}
	}
}
