package classify

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/shell"
)

// forgeCall is one run of a forge's program.
type forgeCall struct {
	argv.Args
	*reader
	forgeTool
	call shell.Call
	// path is the command, as "pr create", and words all but that.
	path  string
	words []string
}

// forge finds the subcommand as the programs do: the first words that are
// neither options nor their values.
func (r *reader) forge(call shell.Call, program string, args []string) {
	tool := forgeTools()[program]
	f := forgeCall{reader: r, forgeTool: tool, call: call, words: args}
	name := f.next()
	if f.expandAlias(name) {
		return
	}
	f.path = tool.named(program, name)
	for tool.isGroup(f.path) {
		verb := f.next()
		if verb == "" || tool.shows != nil && tool.shows(f.path, tool.named(f.path, verb)) {
			break
		}
		if f.expandAlias(f.path + " " + verb) {
			return
		}
		f.path += " " + tool.named(f.path, verb)
	}
	rule := tool.rules[f.path]
	f.Args = (rule.options + " " + tool.options + " h|help").Parse(f.words)
	if f.path != "" && !asksForHelp(f.Args, f.words) && !f.Has(rule.harmless) {
		r.add(call, append([]string{program}, args...), f.locate(f.act(rule)))
	}
}

// forgeVariables send gh or glab to another repository.
const forgeVariables = "GH_REPO GH_HOST GITLAB_HOST GITLAB_REPO GL_HOST"

// locate names the act's subcommand, and the repository that it names if any.
func (f *forgeCall) locate(act *Act) *Act {
	if act == nil {
		return nil
	}
	act.Subcommand, act.Repository = argv.Show(f.program+" "+f.path), f.Value("repo")
	if operand := argv.At(f.Words(), 0); act.Request == "" && (strings.Contains(operand, "://") || strings.HasPrefix(f.path, "repo ") || strings.HasPrefix(f.path, "repos ")) {
		act.Repository = cmp.Or(act.Repository, operand)
	}
	if act.Request == "" && strings.HasPrefix(f.path, f.requests+" ") {
		act.Operands.Branches = []string{Current}
	}
	act.Operands.Vague = act.Operands.Vague || f.Unsure || f.Has(f.redirects) || sets(f.call, forgeVariables+" GIT_CONFIG_PARAMETERS "+redirectingVariables)
	return act
}

// next takes the next word of the command's name, or returns "".
func (f *forgeCall) next() string {
	for i := 0; i < len(f.words) && f.words[i] != "--"; i++ {
		switch word := f.words[i]; {
		case !strings.HasPrefix(word, "-"):
			f.words = slices.Concat(f.words[:i], f.words[i+1:])
			return word
		case argv.In(word, "-h --help --version "+f.switches), strings.Contains(word, "="):
		case len(word) == 2 || strings.HasPrefix(word, "--"):
			i++
		}
	}
	return ""
}

// expandAlias follows name if it is one of the user's aliases.
func (f *forgeCall) expandAlias(name string) bool {
	if _, hasAliases := f.rules["alias set"]; !hasAliases || name == "" || f.knows(name) && name != "co" || !argv.Known(name) || f.call.Guessed {
		return false
	}
	alias := f.settings[f.program+" "+name]
	if alias == "" && f.mayLookUp() {
		alias = f.Lookup.ForgeAlias(f.program, name)
	}
	if alias == "" && name == "co" {
		alias = f.requests + " checkout"
	}
	if script, ok := strings.CutPrefix(alias, "!"); ok {
		f.call.Script(f.call.Dir, script, f.words...)
	} else if alias != "" {
		f.call.Exec(f.call.Dir, append([]string{f.program}, f.fill(alias)...))
	}
	return alias != ""
}

// fill puts the arguments in place of $1 to $9, and the rest at the end.
func (f *forgeCall) fill(alias string) []string {
	var rest []string
	for i, arg := range f.words {
		if placeholder := "$" + string(rune('1'+i)); i < 9 && strings.Contains(alias, placeholder) && len(alias)+len(arg) < 4096 {
			alias = strings.ReplaceAll(alias, placeholder, arg)
		} else {
			rest = append(rest, arg)
		}
	}
	return append(f.call.Split(alias), rest...)
}

func (f *forgeCall) act(rule forgeRule) *Act {
	command := list([]string{f.program + " " + f.path})
	switch {
	case rule.act != nil:
		return rule.act(f)
	case !argv.Known(f.path):
		return unknown("runs a " + f.program + " command that is only decided as it runs")
	case f.isRead(f.path), f.isGroup(f.path):
		return nil
	case !strings.Contains(f.path, " "):
		return unknown("runs " + command + ", which Docket does not know")
	}
	act := &Act{Kind: ForgeWrite, Effect: "changes something on " + f.site + " (" + command + ")"}
	if strings.Contains(f.path, "delete") {
		act.Risk, act.Effect = Published, "deletes something on "+f.site+" ("+command+")"
	}
	return act
}

// request makes the rule for an act on a request. With none of the widening
// options, the act touches nothing but that request.
func request(kind Kind, effect, widening string) func(*forgeCall) *Act {
	return func(f *forgeCall) *Act {
		act := &Act{Kind: kind, Request: cmp.Or(f.Value("source-branch"), argv.At(f.Words(), 0))}
		act.Effect = effect + " a " + f.noun
		if kind != CreateRequest && act.Request != "" {
			act.Effect = effect + " " + f.noun + " " + list([]string{act.Request})
		}
		act.Plain = !f.Has(widening) && len(f.Words()) <= 1
		if f.Has("auto-merge") && kind == CreateRequest {
			act.Kind, act.Effect = MergeRequest, act.Effect+" that merges by itself"
		}
		return act
	}
}

func checkoutRequest(f *forgeCall) *Act {
	f.moved = true
	if !f.Has("force") {
		return nil
	}
	return &Act{Kind: Discard, Risk: Edits | Refs, Effect: "resets a local branch to a " + f.noun}
}

// setAlias remembers an alias for the rest of the text.
func setAlias(f *forgeCall) *Act {
	alias := argv.At(f.Words(), 1)
	if alias == "-" {
		alias = f.call.Stdin
	}
	if f.Has("shell") {
		alias = "!" + alias
	}
	return f.remember(f.program+" "+argv.At(f.Words(), 0), alias)
}

func remoteShell(f *forgeCall) *Act {
	f.call.Script(argv.Unknown(), strings.Join(f.Words(), " "))
	return nil
}

func runsAnything(f *forgeCall) *Act {
	return unknown("runs " + f.program + " " + f.path + ", which can do anything")
}

// hub is git with some commands for GitHub added.
func (r *reader) hub(call shell.Call) {
	switch verb := argv.At(call.Args, 1); {
	case verb == "pull-request":
		r.add(call, call.Args, &Act{Kind: CreateRequest, Effect: "opens a pull request"})
	case argv.In(verb, "api pr issue release gist"):
		r.forge(call, "gh", call.Args[1:])
	case !argv.In(verb, "browse compare ci-status"):
		r.git(call, call.Args[1:])
	}
}
