package shim

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"docket/domain/command/argv"
	"docket/domain/command/classify"
	"docket/domain/command/shell"
)

// The events at which a git that takes hooks from its settings can be stopped,
// however it was started. A rebase that is stopped later stays half done.
const (
	referenceTransaction = "reference-transaction"
	preRebase            = "pre-rebase"
	prePush              = "pre-push"
)

// committers are the subcommands that put commits on a branch. The others that
// move refs have done their harm by the time that a hook hears of them.
const committers = "commit merge pull cherry-pick revert am rebase update-ref fast-import"

// hooks returns the settings that make git run Docket's hook at the events, beside
// the repository's own. Where the program is gone, they do nothing.
func (s Session) hooks(events ...string) (settings []setting) {
	for _, event := range events {
		script := "for shims in " + shell.Quote(s.Folders) + `; do test -x "$shims/` + hookProgram + `" && exec "$shims/` + hookProgram + `" ` + event + "; done; :"
		if event == referenceTransaction {
			script = `test "$1" = preparing || exit 0; ` + script
		}
		settings = append(settings, setting{ownKeys + event + ".command", script}, setting{ownKeys + event + ".event", event})
	}
	return settings
}

// hook judges the git that runs it, as a shim would have.
func hook(folder, event string) int {
	if startedByUser() || event != preRebase && !movesAnything(event, os.Stdin) {
		return 0
	}
	callers := ancestors()
	for event != prePush && len(callers) > 1 && isPartOf(callers[0].args, callers[1].args) {
		callers = callers[1:]
	}
	if len(callers) == 0 || !isGit(callers[0].args) {
		return 0
	}
	if err := judgeCaller(folder, event, callers, subcommand(callers[0].args)); err != nil {
		return fail(1, err)
	}
	return 0
}

// judgeCaller asks about what the first of the callers, a git with these arguments, does at the event.
func judgeCaller(folder, event string, callers []description, args []string) error {
	outer := enclosing()
	leaveGuard()
	top, _ := syscall.Getwd()
	q := newQuestion(folder, filepath.Join(top, os.Getenv("GIT_PREFIX")), args)
	q.Acts = slices.DeleteFunc(q.Acts, func(act classify.Act) bool { return !stoppedAt(event, act) })
	for _, caller := range callers {
		q.Callers = append(q.Callers, caller.Process)
	}
	_, err := seekPermission(folder, "git", outer, q)
	return err
}

func stoppedAt(event string, act classify.Act) bool {
	if event == prePush {
		return act.Publishes()
	}
	return (act.Kind == classify.Commit || act.Kind == classify.Rewrite) && argv.In(argv.At(act.Args, 1), committers)
}

// movesAnything reads a hook's input. Of a transaction's refs only branches count,
// and those such as ORIG_HEAD with which a change of one begins.
func movesAnything(event string, input io.Reader) bool {
	for lines := bufio.NewScanner(input); lines.Scan(); {
		fields := strings.Fields(lines.Text())
		id, ref := argv.At(fields, 1), argv.At(fields, 2)
		if event == prePush || strings.Trim(id, "0") != "" && (strings.HasPrefix(ref, "refs/heads/") || !strings.Contains(ref, "/")) {
			return true
		}
	}
	return false
}

// isPartOf reports whether the parent has the say, as git pull has over its merge.
// A stash stands alone: a rebase that was refused must get to put its autostash back.
func isPartOf(child, parent []string) bool {
	return isGit(child) && isGit(parent) && argv.At(subcommand(child), 1) != "stash"
}

func isGit(args []string) bool {
	return argv.In(filepath.Base(argv.At(args, 0)), "git git-commit git-push")
}

// subcommand drops git's own options, which have taken effect: a hook runs in
// their folder, and has their settings in its environment.
func subcommand(args []string) []string {
	if name, dashed := strings.CutPrefix(filepath.Base(args[0]), "git-"); dashed {
		return append([]string{"git", name}, args[1:]...)
	}
	return append([]string{"git"}, args[1+len(classify.GitOptions(args[1:])):]...)
}
