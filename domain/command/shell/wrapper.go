package shell

import (
	"slices"
	"strings"
	"sync"

	"docket/domain/command/argv"
)

// runner follows a program that runs other commands.
type runner func(w *walker, args []string, stdin string) string

// wrapper describes a program whose arguments end in a command.
type wrapper struct {
	options argv.Spec
	// verbs are the subcommands, one of which must come first.
	verbs string
	// skip counts the operands before the command.
	skip int
	// script names the options whose value is shell text, dir those that name
	// the directory, and idle those with which nothing is run.
	script, dir, idle string
	// joins is set if the command's words are joined and given to a shell.
	joins bool
	// interactive is set if, with no command, a shell reads the standard input.
	interactive bool
	// elsewhere is set if the command runs on another machine or file tree.
	elsewhere bool
	// isolates is set if the command does not get the environment.
	isolates bool
	// packaged is set if any other verb may name a script of package.json.
	packaged bool
}

const containerOptions = "e|env= env-file= u|user= w|workdir= v|volume= p|publish= name= network= net= mount= " +
	"entrypoint= platform= l|label= f|file= project-name= profile= H|host= context= m|memory= cpus= rm"

func wrappers() map[string]wrapper {
	return map[string]wrapper{
		"nohup setsid busybox toybox unbuffer chronic eatmydata nocorrect noglob fakeroot " +
			"torsocks valgrind catchsegv ifne numactl prlimit setpriv firejail dbus-run-session": {},
		"exec":                     {options: "a="},
		"time":                     {options: "f|format= o|output="},
		"nice":                     {options: "n|adjustment="},
		"ionice":                   {options: "c|class= n|classdata=", idle: "p"},
		"stdbuf":                   {options: "i|input= o|output= e|error="},
		"timeout gtimeout":         {options: "k|kill-after= s|signal=", skip: 1},
		"chrt taskset faketime":    {skip: 1, idle: "p"},
		"caffeinate":               {options: "t= w="},
		"strace ltrace":            {options: "e= o= p= s= u= E= P= a= I="},
		"proxychains proxychains4": {options: "f="},
		"ssh-agent":                {options: "a= t= E= P="},
		"sshpass":                  {options: "p= f= d= P="},
		"xvfb-run":                 {options: "s|server-args= n|server-num= e= f="},
		"systemd-run":              {options: "u|unit= p|property= E|setenv= uid= gid= working-directory=", dir: "working-directory"},
		"unshare nsenter":          {options: "t|target=", interactive: true},
		"chroot":                   {options: "userspec= groups=", skip: 1, interactive: true, elsewhere: true},
		"sudo doas run0 pkexec": {
			options: "u|user= g|group= h|host= p|prompt= C|close-from= D|chdir= R|chroot= r|role= t|type= T= U= l|list e|edit",
			dir:     "chdir", idle: "list edit", interactive: true, isolates: true,
		},
		"gosu su-exec setuidgid": {skip: 1},
		"su runuser":             {options: "c|command= s|shell= g|group= u|user=", script: "command", interactive: true},
		"sg":                     {options: "c=", skip: 1, script: "c", joins: true},
		"flock":                  {options: "c|command= w|wait|timeout= E|conflict-exit-code=", skip: 1, script: "command"},
		"script":                 {options: "c|command= O= I= T= B=", skip: 1, script: "command"},
		"watch viddy":            {options: "n|interval= d|differences? q|equexit= x|exec", joins: true},
		"entr cross-env-shell":   {joins: true},
		"watchexec":              {options: "e|exts= w|watch= i|ignore= f|filter= d|debounce=", joins: true},
		"nodemon":                {options: "x|exec= w|watch= e|ext=", script: "exec"},
		"at batch":               {options: "f= q= t=", skip: MaxSize, interactive: true},
		"ssh autossh mosh": {
			options: "B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= P= p= Q= R= S= W= w=",
			skip:    1, joins: true, interactive: true, elsewhere: true,
		},
		"ansible":                  {options: "a|args=", skip: MaxSize, script: "args", elsewhere: true},
		"wsl":                      {options: "d|distribution= u|user= cd=", elsewhere: true},
		"docker-compose":           {options: containerOptions, verbs: "exec run", skip: 1, elsewhere: true},
		"kubectl oc":               {options: "n|namespace= c|container= context= image=", verbs: "exec run", skip: 1, elsewhere: true},
		"npx bunx pnpx uvx":        {options: "p|package= c|call= from= with=", script: "call"},
		"npm":                      {options: "package= c|call= w|workspace= prefix=", verbs: "exec x", script: "call", packaged: true},
		"pnpm yarn lerna":          {options: "F|filter= C|dir|cwd=", verbs: "exec dlx", dir: "cwd", joins: true, packaged: true},
		"bundle asdf rbenv pyenv":  {verbs: "exec"},
		"direnv":                   {verbs: "exec", skip: 1},
		"nix-shell":                {options: "run|command= p|packages", skip: MaxSize, script: "command"},
		"cross-env dotenv env-cmd": {options: "e= f="},
		"uv poetry pipenv pdm hatch rye pixi pipx devbox conda mamba micromamba": {
			options: "with= p|python= n|name= project= directory= group= extra= spec=", verbs: "run", dir: "directory",
		},
	}
}

var (
	runnerTable map[string]runner
	runnersOnce sync.Once
)

// runnerFor returns how to follow a program, or nil if it runs no other.
func runnerFor(name string) runner {
	runnersOnce.Do(func() {
		runnerTable = map[string]runner{}
		add := func(names string, run runner) {
			for name := range strings.FieldsSeq(names) {
				runnerTable[name] = run
			}
		}
		for names, wrapper := range wrappers() {
			add(names, wrapper.run)
		}
		for names, language := range languages() {
			add(names, language.run)
		}
		for names, run := range specialRunners() {
			add(names, run)
		}
	})
	if run := runnerTable[name]; run != nil {
		return run
	}
	return runnerTable[strings.TrimRight(name, "0123456789.")]
}

func (p wrapper) run(w *walker, args []string, stdin string) string {
	command, options, ok := p.read(args)
	if !ok && p.packaged {
		w.packageScript(p.options.Parse(args).Operands, stdin)
	}
	if !ok {
		// An option that the table lacks may have hidden the verb.
		if strings.HasPrefix(argv.At(args, 0), "-") && slices.ContainsFunc(args, func(arg string) bool { return argv.In(arg, p.verbs) }) {
			w.guess(args, stdin)
		}
		return argv.Unknown()
	}
	if p.elsewhere {
		w.set("PWD", argv.Unknown())
	}
	if p.isolates && !options[0].Has("E preserve-env") {
		w.isolate()
	}
	for _, a := range options {
		if a.Has(p.idle) || a.Has("help version") {
			return argv.Unknown()
		}
		if a.Has(p.dir) {
			w.set("PWD", argv.Join(w.dir(), a.Value(p.dir)))
		}
	}
	if all := p.options.Parse(args); p.script != "" && all.Has(p.script) && !guardedFirst(command) {
		return w.child(all.Value(p.script), nil, stdin)
	}
	switch {
	case len(command) == 0 && p.interactive:
		return w.child(stdin, nil, argv.Unknown())
	case p.joins && !options[0].Has("exec"):
		return w.child(strings.Join(command, " "), nil, stdin)
	}
	return w.exec(w.setAll(command), stdin)
}

// guardedFirst tells "flock f git -c …", whose -c is git's, from "flock f -c …".
func guardedFirst(command []string) bool {
	return len(command) > 1 && argv.In(argv.Program(command[0]), "git gh glab tea "+shells)
}

// read finds the command. Options may follow the verb and each skipped operand.
func (p wrapper) read(args []string) (command []string, options []argv.Args, ok bool) {
	skip := p.skip
	a := p.options.Leading(args)
	if p.verbs != "" {
		if !argv.In(argv.At(a.Operands, 0), p.verbs) {
			return nil, nil, false
		}
		skip++
	}
	options = []argv.Args{a}
	for ; skip > 0 && len(a.Operands) > 0; skip-- {
		a = p.options.Leading(a.Operands[1:])
		options = append(options, a)
	}
	return a.Operands, options, true
}
