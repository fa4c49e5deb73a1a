package classify

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/footprint"
	"docket/domain/command/shell"
)

// Lookup answers questions about the user's machine. Familiar harmless
// commands ask it nothing that costs a process.
type Lookup interface {
	// GitConfig returns a git setting as seen from dir, or "".
	GitConfig(dir, key string) string
	// ForgeAlias returns what an alias of gh or glab stands for, or "".
	ForgeAlias(program, name string) string
	// Exists reports whether there is a file at the path.
	Exists(path string) bool
	// IsRevision reports whether name is a commit in the repository at dir.
	IsRevision(dir, name string) bool
}

// Classifier finds the acts of commands that start in Dir. Commands without
// acts are harmless.
type Classifier struct {
	Dir string
	// Env holds the variables whose values may be relied on, as NAME=value.
	Env    []string
	Lookup Lookup
	// Disk may be nil, and then deletions are judged by name.
	Disk Disk
	// TooLarge, if set, describes the uncommitted work at the paths that is more than can be saved.
	TooLarge func(deleted footprint.Patterns) string
	// ReadScript, if set, returns a file that a command runs, unless it is no script.
	ReadScript func(path string) (content string, ok bool)
}

// Bash returns the acts of a shell command.
func (c Classifier) Bash(text string) []Act {
	return c.collect(func(s shell.Start) error { return s.Bash(text) })
}

// PowerShell returns the acts of a PowerShell command.
func (c Classifier) PowerShell(text string) []Act {
	return c.collect(func(s shell.Start) error { return s.PowerShell(text) })
}

// Args returns the acts of a program that is run with these arguments.
func (c Classifier) Args(args []string) []Act {
	return c.collect(func(s shell.Start) error { return s.Exec(args) })
}

func (c Classifier) collect(walk func(shell.Start) error) []Act {
	r, runsFiles := c.newReader(), false
	noteFile := func(file string) (string, bool) {
		runsFiles = runsFiles || c.ReadScript != nil && c.Lookup.Exists(c.guessPath(file))
		return "", false
	}
	if err := walk(shell.Start{Dir: c.Dir, Env: c.Env, Visit: r.visit, Observer: r.observer(), Scripts: noteFile}); err != nil {
		return append(r.acts, Act{Kind: Unknown, Effect: "cannot be checked, because " + err.Error(), Risk: Saveable})
	} else if runsFiles {
		return append(r.acts, c.inScripts(walk, r.acts)...)
	}
	return r.acts
}

func (c Classifier) newReader() *reader {
	return &reader{Classifier: c, seen: map[string]bool{}, index: map[string]int{}, settings: map[string]string{}}
}

// maxLookups bounds the processes that one text can cost.
const maxLookups = 64

// reader gathers the acts of one text.
type reader struct {
	Classifier
	acts []Act
	// index finds an act that the text has run before, and seen a helper.
	index map[string]int
	seen  map[string]bool
	// head and staging are what the text has done to HEAD and to the index.
	head    checkedOut
	staging []Staging
	// settings holds the configuration and aliases that the text itself sets.
	settings map[string]string
	// moved is set once the text may have changed a branch or a remote, after
	// which the repository as it is now says little about a later act.
	moved   bool
	lookups int
}

func (r *reader) visit(call shell.Call) {
	switch name := argv.Program(call.Args[0]); {
	case name == "git":
		r.git(call, call.Args[1:])
	case argv.In(name, "gh glab tea"):
		r.forge(call, name, call.Args[1:])
	case name == "hub":
		r.hub(call)
	case name == "docket":
		r.docket(call)
	case name == "pi" || strings.HasPrefix(name, "pi-coding-agent"):
		r.pi(call)
	case argv.In(name, "claude claude-code codex"):
		r.agent(call, strings.TrimSuffix(name, "-code"))
	case name == "curl":
		r.curl(call)
	case name == "rm":
		r.remove(call)
	case !argv.Known(name):
		r.unnamed(call, name)
	case strings.HasPrefix(name, "git-"):
		call.Guessed = true // git-cliff, say, is a program in its own right.
		r.git(call, append([]string{name[len("git-"):]}, call.Args[1:]...))
	}
}

// unnamed reads a call whose program is not known, such as "$GIT" push.
func (r *reader) unnamed(call shell.Call, name string) {
	i := slices.IndexFunc(argv.Guarded, func(program string) bool { return argv.HasClue(name, program) })
	switch {
	case i >= 0 && len(call.Args) == 1:
		r.add(call, call.Args, unknown("runs a "+argv.Guarded[i]+" command that is only put together as it runs"))
	case i >= 0:
		call.Args = append([]string{argv.Guarded[i]}, call.Args[1:]...)
		r.visit(call)
	case !argv.HasClue(name, argv.Unrelated):
		call.Guessed = true
		r.git(call, call.Args[1:])
		if argv.In(argv.At(call.Args, 1), "pr mr") {
			r.forge(call, map[string]string{"pr": "gh", "mr": "glab"}[call.Args[1]], call.Args[1:])
		}
	}
}

func unknown(effect string) *Act { return &Act{Kind: Unknown, Effect: effect, Risk: Saveable} }

// add records an act, if there is one, that args perform.
func (r *reader) add(call shell.Call, args []string, act *Act) {
	if act == nil || call.Guessed && act.Kind == Unknown {
		return
	}
	for _, arg := range args {
		act.Args = append(act.Args, argv.Show(arg))
	}
	act.Background = call.Background()
	if argv.Known(call.Dir) {
		act.Dir = call.Dir
	}
	r.place(call, act)
	act.Effect, act.Remote, act.Request, act.Repository = argv.Show(act.Effect), argv.Show(act.Remote), argv.Show(act.Request), argv.Show(act.Repository)
	for i, refspec := range act.Refspecs {
		act.Refspecs[i] = argv.Show(refspec)
	}
	if !argv.Known(strings.Join(act.Paths, "")) {
		act.Paths = nil
	}
	r.count(call, *act)
}

// place says whether the repository as it is now tells where the act goes.
func (r *reader) place(call shell.Call, act *Act) {
	o := &act.Operands
	if !argv.Known(strings.Join(o.Branches, "") + o.Replay.Onto + o.Replay.Upstream + o.Replay.Tip) {
		o.Branches, o.Replay = nil, Replay{}
	}
	if r.head.dir == call.Dir {
		o.Head = r.head.branch
	}
	targets := strings.Join(append([]string{act.Remote, act.Request, act.Repository, call.Dir}, act.Refspecs...), " ")
	o.Vague = o.Vague || !argv.Known(targets) || r.moved || call.Guessed || o.Head != r.head.branch
	act.Plain = act.Plain && !o.Vague
	o.Unshimmed = r.unshimmed(call)
}

// count adds the act, or one more run to the same act.
func (r *reader) count(call shell.Call, act Act) {
	var open bool
	act.InLoop, open = call.Loop()
	key := fmt.Sprint(act.Dir, act.Effect, act.Plain, act.SkipsHooks, act.Background, act.Operands.Vague, act.Operands.Head, strings.Join(act.Args, "\x00"))
	i, again := r.index[key]
	if !again {
		i, r.index[key], r.acts = len(r.acts), len(r.acts), append(r.acts, act)
	}
	known := &r.acts[i]
	if again && len(known.Operands.Staging) < maxLookups { // Each run takes files of its own.
		known.Operands.Staging = slices.Concat(known.Operands.Staging, slices.DeleteFunc(slices.Clone(act.Operands.Staging), func(s Staging) bool { return s.Unstages }))
	}
	switch {
	case open:
		known.Repeats = Endless
	case again && known.Repeats != Endless:
		known.Repeats++
	}
}

// mayLookUp spends one of the text's lookups.
func (r *reader) mayLookUp() bool {
	r.lookups++
	return r.lookups <= maxLookups
}

// remember keeps a setting for the rest of the text. Past the limit the oldest
// are still known, and an alias that is not known asks.
func (r *reader) remember(key, value string) *Act {
	if _, known := r.settings[key]; known || len(r.settings) < maxLookups {
		r.settings[key] = value
	}
	return nil
}

// asksForHelp wants a word of its own, so that the h in the value of an option
// that no table lists does not count.
func asksForHelp(a argv.Args, words []string) bool {
	return a.Has("help") && (slices.Contains(words, "--help") || slices.Contains(words, "-h"))
}

// sets reports whether the text gives any of the space-separated variables a value.
func sets(call shell.Call, names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool {
		_, ok := call.Env(name)
		return ok
	})
}

// list names things in an effect, briefly.
func list(names []string) string {
	const most, longest = 4, 80
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, argv.Shorten(argv.Show(name), longest))
	}
	if len(names) > most {
		shown = append(shown, "more")
	}
	return sentence(shown)
}

// phrase joins the parts of an effect that are not empty.
func phrase(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
