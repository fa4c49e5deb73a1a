package shell

import (
	"slices"
	"strings"

	"docket/domain/command/argv"
)

// language describes an interpreter that can be handed its program inline.
type language struct {
	// options has "code" as the name of the option that holds the program.
	options argv.Spec
	comment string
	// backticks is set if `…` runs a command.
	backticks bool
	// codeFirst is set if the first operand is the program, not its file.
	codeFirst bool
}

func languages() map[string]language {
	return map[string]language{
		"python pypy":                  {options: "c|code= m= W= X=", comment: "#"},
		"node nodejs bun deno tsx zx":  {options: "e|p|eval|print|code= r|require= import= input-type=", comment: "//"},
		"ruby":                         {options: "e|code= r= I=", comment: "#", backticks: true},
		"perl":                         {options: "e|E|code= M? m? I? i? F?", comment: "#", backticks: true},
		"php":                          {options: "r|code= d=", comment: "//", backticks: true},
		"lua luajit":                   {options: "e|code= l=", comment: "--"},
		"rscript julia groovy":         {options: "e|code=", comment: "#", backticks: true},
		"awk gawk mawk nawk":           {options: "F= v= f= e|code=", comment: "#", codeFirst: true},
		"expect tclsh osascript emacs": {options: "c|e|eval|code=", comment: "#"},
	}
}

// spawners are the functions, in any of the languages, that start a program.
const spawners = "system system2 popen popen2 popen3 Popen run call check_call check_output getoutput getstatusoutput " +
	"exec execSync execFile execFileSync execa execaSync execl execlp execv execvp spawn spawnSync spawnlp spawnvp " +
	"create_subprocess_exec create_subprocess_shell execute shell_exec passthru proc_open capture2 capture2e capture3 Command"

func (l language) run(w *walker, args []string, stdin string) string {
	a := l.options.Leading(args)
	first := argv.At(a.Operands, 0)
	code := strings.Join(a.Values("code"), "\n")
	switch {
	case code == "e": // node -pe
		code = first
	case a.Has("code") || a.Has("m"):
	case a.Has("f"):
		code = w.read(a.Value("f"), stdin)
	case l.codeFirst:
		code = first
	case first == "eval":
		code = argv.At(a.Operands, len(a.Operands)-1)
	case first == "":
		code = stdin
	default:
		code = w.source(first, stdin)
	}
	if w.spend(4 * len(code)) {
		p := program{w: w, tokens: l.tokens(code), names: map[string][]string{}, renamed: map[string]bool{},
			functions: map[string]string{}, bound: map[string][][]string{}}
		w.set("PWD", argv.Unknown())
		p.follow(l.codeFirst)
		for _, words := range p.commands {
			p.expand(words)
		}
	}
	return w.derived(code, stdin) + "\n"
}

// program is inline code being searched for the commands that it starts.
type program struct {
	w      *walker
	tokens []token
	// names holds the strings and lists assigned to variables so far.
	names map[string][]string
	// renamed holds the other names under which spawners were imported.
	renamed map[string]bool
	// commands are those found. They may hold slots: unknown text that stands for
	// a loop's variable or a function's first parameter.
	commands [][]string
	// functions holds each function's slot, and bound the values that a slot takes.
	functions map[string]string
	bound     map[string][][]string
}

func (p *program) at(i int) token {
	if i < 0 || i >= len(p.tokens) {
		return token{}
	}
	return p.tokens[i]
}

// follow visits each command. With pipes, it reads awk's "cmd" | getline and
// print | "cmd" as well.
func (p *program) follow(pipes bool) {
	for i, t := range p.tokens {
		next := p.at(i + 1)
		switch {
		case t.kind == commandToken, pipes && t.kind == stringToken && next.kind == '|' && p.at(i+2).text == "getline":
			p.commands = append(p.commands, []string{t.text})
		case pipes && t.kind == '|' && next.kind == stringToken:
			p.w.child(next.text, nil, p.printed(i))
		case t.kind != nameToken, p.define(i):
		case p.functions[t.text] != "" && next.kind == '(' && p.at(i-1).kind != '.':
			p.bound[p.functions[t.text]] = append(p.bound[p.functions[t.text]], p.values(i+2))
		case next.kind == '=' && p.at(i+2).kind != '=' && !argv.In(p.at(i-1).text, ", ("):
			p.names[t.text] = p.values(i + 2)
		case argv.In(t.text, "in of") && argv.In(next.text, "[ (") && argv.In(p.at(i-2).text, "for const let"):
			p.bound[p.slot(i-1)] = p.items(i + 2)
		case !argv.In(t.text, spawners) && !p.renamed[t.text], p.at(i-1).kind == '.' && p.at(i-2).kind == patternToken:
		case next.text == "as" || next.kind == ':':
			p.renamed[p.at(i+2).text] = true
		case next.kind == '(':
			p.commands = append(p.commands, p.values(i+2))
		case next.kind == stringToken:
			p.commands = append(p.commands, p.values(i+1))
		}
	}
}

// printed returns the text of the print statement that ends before token i.
func (p *program) printed(end int) string {
	for i := end; i >= 0 && p.w.spend(1); i-- {
		if p.tokens[i].kind == nameToken && strings.HasPrefix(p.tokens[i].text, "print") {
			return strings.Join(p.values(i+1), " ")
		}
	}
	return argv.Unknown()
}

func (p *program) start(words []string) {
	switch {
	case len(words) == 0:
	case strings.ContainsAny(words[0], " \n"):
		p.w.child(strings.NewReplacer("%s", argv.Unknown(), "{}", argv.Unknown()).Replace(words[0]), nil, argv.Unknown())
	default:
		if len(words) > 1 && words[0] == words[1] { // execvp names the program twice.
			words = words[1:]
		}
		p.w.exec(words, argv.Unknown())
	}
}

// values flattens the comma-separated strings and lists that begin at token i,
// up to the end of the call or statement, or to the first keyword argument.
func (p *program) values(i int) []string {
	var f fieldList
	for depth := 0; depth >= 0 && p.w.spend(8); i++ {
		t, next := p.at(i), p.at(i+1)
		switch {
		case t.kind == '{' && next.text == "args": // Deno's {args: […]}
		case t.kind == 0, depth == 0 && strings.IndexByte(";{}|", t.kind) >= 0,
			depth == 0 && t.kind == '\n' && (f.started || len(f.done) > 0) && p.at(i-1).kind != ',',
			t.kind == nameToken && next.kind == '=' && t.text != "args":
			depth = -1
		case t.kind == '(' || t.kind == '[':
			depth++
		case t.kind == ')' || t.kind == ']':
			depth--
		case t.kind == ',', t.kind == '+' && (next.kind == '[' || p.at(i-1).kind == ']'):
			f.end()
		case t.kind == stringToken:
			p.w.insert(&f, []string{t.text}, inDoubleQuotes)
		case t.kind != nameToken, t.text == "args" && (next.kind == '=' || next.kind == ':'):
		case p.names[t.text] != nil:
			p.w.insert(&f, p.names[t.text], inDoubleQuotes)
		case !isDecoration(t, next):
			f.add(argv.Unknown())
		}
	}
	f.end()
	return slices.Clip(f.done)
}

// isDecoration reports whether a name adds no text: f"…", shlex.split(…).
func isDecoration(name, next token) bool {
	return next.kind == stringToken && argv.In(name.text, "f r b rf fr u") || argv.In(name.text, "shlex split c format")
}
