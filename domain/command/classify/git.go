package classify

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/shell"
)

const (
	gitOptions argv.Spec = "C= c= git-dir= work-tree= namespace= config-env= super-prefix= attr-source= h|help v|version"

	// redirectingVariables send git to another repository or configuration. Those
	// that git sets for its hooks are weighed one by one.
	redirectingVariables = "GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_NAMESPACE GIT_CONFIG_COUNT " +
		"GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_SSH GIT_SSH_COMMAND"
	// commandVariables and the settings that end in commandSettings hold shell
	// text that git runs.
	commandVariables = "GIT_PAGER PAGER GIT_EDITOR EDITOR VISUAL GIT_SEQUENCE_EDITOR GIT_SSH_COMMAND GIT_EXTERNAL_DIFF GIT_ASKPASS"
	commandSettings  = "pager editor sshcommand fsmonitor askpass external command cmd textconv driver clean smudge " +
		"process helper program uploadpack receivepack"
)

// gitCall is one run of git, read up to its subcommand.
type gitCall struct {
	argv.Args
	*reader
	call shell.Call
	// config holds the settings given for this run alone.
	config map[string]string
	// words are the subcommand's arguments.
	words []string
}

func (r *reader) git(call shell.Call, args []string) {
	g := gitCall{reader: r, call: call, config: environmentConfig(call)}
	var expanded []string
	for {
		global := gitOptions.Leading(args)
		g.applyGlobal(global)
		if global.Has("help version") || len(global.Operands) == 0 {
			return
		}
		name := global.Operands[0]
		g.words = global.Operands[1:]
		if rule, ok := gitRuleFor(name); ok {
			g.followSettings(call)
			g.apply(name, rule)
			return
		}
		alias := g.setting("alias." + name)
		if script, ok := strings.CutPrefix(alias, "!"); ok && !slices.Contains(expanded, name) {
			g.shellAlias(script)
			return
		}
		if alias == "" || slices.Contains(expanded, name) || len(expanded) > shell.MaxDepth {
			g.unfamiliar(name)
			return
		}
		expanded = append(expanded, name)
		args = append(call.Split(alias), g.words...)
	}
}

func (g *gitCall) applyGlobal(global argv.Args) {
	for _, dir := range global.Values("C") {
		g.call.Dir = argv.Join(g.call.Dir, dir)
	}
	if global.Has("git-dir work-tree namespace") || sets(g.call, "GIT_DIR GIT_WORK_TREE") {
		g.call.Dir = argv.Unknown()
	}
	for _, setting := range global.Values("c") {
		key, value, _ := strings.Cut(setting, "=")
		g.config[strings.ToLower(key)] = value
	}
	for _, setting := range global.Values("config-env") {
		key, variable, _ := strings.Cut(setting, "=")
		value, ok := g.call.Env(variable)
		if !ok {
			value = argv.Unknown()
		}
		g.config[strings.ToLower(key)] = value
	}
}

func environmentConfig(call shell.Call) map[string]string {
	config := map[string]string{}
	if parameters, ok := call.Env("GIT_CONFIG_PARAMETERS"); ok {
		for _, setting := range call.Split(parameters) {
			key, value, _ := strings.Cut(setting, "=")
			config[strings.ToLower(key)] = value
		}
	}
	for i := range maxLookups {
		key, ok := call.Env("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if !ok {
			break
		}
		config[strings.ToLower(key)], _ = call.Env("GIT_CONFIG_VALUE_" + strconv.Itoa(i))
	}
	return config
}

func (g *gitCall) setting(key string) string {
	key = strings.ToLower(key)
	if value, ok := g.config[key]; ok {
		return value
	}
	if value, ok := g.settings[key]; ok {
		return value
	}
	if !argv.Known(key) || g.call.Guessed || !g.mayLookUp() {
		return ""
	}
	return g.Lookup.GitConfig(g.knownDir(), key)
}

// knownDir is the best guess at where the call runs.
func (g *gitCall) knownDir() string {
	if argv.Known(g.call.Dir) {
		return g.call.Dir
	}
	return g.Dir
}

func (g *gitCall) shellAlias(script string) {
	// The git commands in the alias inherit this run's settings.
	outer := g.settings
	g.settings = maps.Clone(outer)
	maps.Copy(g.settings, g.config)
	g.moved = g.moved || len(g.config) > 0
	if len(g.words) > 0 {
		script += ` "$@"`
	}
	g.call.Script(g.call.Dir, script, g.words...)
	g.settings = outer
}

// followSettings follows the pagers, editors and helpers that the text sets.
func (g *gitCall) followSettings(call shell.Call) {
	for name := range strings.FieldsSeq(commandVariables) {
		if text, ok := call.Env(name); ok {
			g.followHelper(text)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(g.config)) {
		g.followSetting(key, g.config[key])
	}
}

func (g *gitCall) followSetting(key, value string) {
	if strings.HasPrefix(key, "pager.") || !strings.HasPrefix(key, "alias.") && argv.In(key[strings.LastIndexByte(key, '.')+1:], commandSettings) {
		g.followHelper(strings.TrimPrefix(value, "!"))
	}
}

// followHelper follows each text once, because the git inside inherits it.
func (g *gitCall) followHelper(text string) {
	if key := "helper\x00" + text; !g.seen[key] {
		g.seen[key] = true
		g.call.Script(g.call.Dir, text)
	}
}

func (g *gitCall) unfamiliar(name string) {
	effect := "runs git " + list([]string{name}) + ", which Docket does not know"
	if !argv.Known(name) {
		effect = "runs a git command that is only decided as it runs"
	}
	if !argv.In(argv.At(g.words, 0), "-h --help --version") {
		g.add(g.call, append([]string{"git", name}, g.words...), unknown(effect))
	}
}

func (g *gitCall) apply(name string, rule gitRule) {
	if rule.act == nil {
		return
	}
	g.Args = (rule.options + " h|help").Parse(g.words)
	if asksForHelp(g.Args, g.words) || g.Has(rule.harmless) {
		return
	}
	act := rule.act(g)
	if act == nil && g.Unsure && rule.hingesOnOptions {
		act = unknown("runs git " + name + " with options that are only decided as it runs")
	}
	if act != nil {
		g.locate(name, act)
	}
	g.add(g.call, append([]string{"git", name}, g.words...), act)
	g.follow(name)
}

// verb is the subcommand's own subcommand, as in "stash drop".
func (g *gitCall) verb() string { return argv.At(g.Operands, 0) }

// isPath reports whether git would take a word that may be a revision for a
// file. The repository is asked only if the word looks like a file or is one.
func (g *gitCall) isPath(word string) bool {
	if word == "." || word == ".." || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") ||
		strings.HasSuffix(word, "/") || strings.ContainsAny(word, "*?[") || strings.HasPrefix(word, ":") {
		return true
	}
	if !argv.Known(word) {
		return hasExtension(word) || argv.HasClue(word, argv.File)
	}
	if !looksLikeFile(word) && !g.Lookup.Exists(argv.Join(g.knownDir(), word)) {
		return false
	}
	return !g.mayLookUp() || !g.Lookup.IsRevision(g.knownDir(), word)
}

// looksLikeFile goes by custom, for a file that is deleted or on another machine.
func looksLikeFile(word string) bool {
	folder, _, nested := strings.Cut(word, "/")
	if nested && argv.In(folder, "feature feat fix bugfix hotfix release chore dependabot renovate origin upstream") {
		return false
	}
	return hasExtension(word) || strings.HasSuffix(word, "file") || argv.In(word, "LICENSE README CODEOWNERS") || nested && folder == "src"
}

// hasExtension tells main.go and .env from v1.2, 2.x and v2.0.rc1.
func hasExtension(word string) bool {
	i := strings.LastIndexByte(word, '.')
	extension := strings.ToLower(word[i+1:])
	isVersion := i > 0 && '0' <= word[i-1] && word[i-1] <= '9' && (extension == "x" || strings.ContainsAny(extension, "0123456789"))
	return i >= 0 && extension != "" && 'a' <= extension[0] && extension[0] <= 'z' && !isVersion && !strings.ContainsAny(extension, "/~^@-")
}

// GitOptions returns those of git's arguments that come before the subcommand.
func GitOptions(args []string) []string {
	return slices.Clone(args[:len(args)-len(gitOptions.Leading(args).Operands)])
}

// GitMayRunScripts reports whether git, given arguments that are no act themselves,
// may still start the repository's hooks or a script, as an alias does.
func GitMayRunScripts(args []string) bool {
	name := argv.At(gitOptions.Leading(args).Operands, 0)
	_, familiar := gitRuleFor(name)
	return name != "" && !familiar || argv.In(name, "checkout switch worktree bisect hook submodule")
}
