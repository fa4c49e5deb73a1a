package classify

import (
	"path"
	"slices"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/shell"
)

// inScripts returns the acts, in the files that a command runs, which nothing would
// stop as they start. All others are left until then, when more is known of them.
// A script that cannot be followed has none.
func (c Classifier) inScripts(walk func(shell.Start) error, known []Act) []Act {
	c.TooLarge = nil
	r := c.newReader()
	_ = walk(shell.Start{
		Dir: c.Dir, Env: c.Env, Observer: r.observer(),
		Scripts: func(file string) (string, bool) { return c.ReadScript(c.guessPath(file)) },
		Visit: func(call shell.Call) {
			if r.escapes(call) {
				r.visit(call)
			}
		},
	})
	inText := map[[2]string]bool{}
	for _, act := range known {
		inText[[2]string{act.Dir, act.Command()}] = true
	}
	acts := slices.DeleteFunc(r.acts, func(act Act) bool {
		return inText[[2]string{act.Dir, act.Command()}] || !act.Publishes() && !removesGitFolder(act)
	})
	for i := range acts {
		acts[i].Effect += " from a script"
	}
	return acts
}

// removesGitFolder wants it named, since a script's paths are often read too boldly.
func removesGitFolder(act Act) bool {
	return act.Risk.Has(Outside) && act.Args[0] != "git" && slices.ContainsFunc(act.Args, func(arg string) bool { return path.Base(arg) == ".git" })
}

// guessPath takes a file in an unknown folder to be where the command starts, as
// it is after a script has gone to the top of its project.
func (c Classifier) guessPath(file string) string { return argv.Join(c.Dir, file) }

// escapes reports whether a call would pass by all that guards a program as it starts.
// Git takes that along in its environment.
func (r *reader) escapes(call shell.Call) bool {
	name := argv.Program(call.Args[0])
	escapesByPath := argv.In(name, "gh glab tea") || name == "git" && (call.Isolated() || sets(call, "GIT_EXEC_PATH"))
	return name == "curl" || escapesByPath && r.unshimmed(call)
}

// unshimmed reports whether a program is found before the session's PATH, which begins with the shims, is searched.
func (r *reader) unshimmed(call shell.Call) bool {
	if strings.Contains(call.Args[0], "/") {
		return true
	}
	search, replaced := call.Env("PATH")
	for folder := range strings.SplitSeq(search, ":") {
		if !argv.Known(folder) {
			return false
		} else if path.IsAbs(folder) && r.Lookup.Exists(path.Join(folder, call.Args[0])) {
			return true
		}
	}
	return replaced
}
