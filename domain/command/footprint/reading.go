package footprint

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/domain/command/argv"
	"docket/domain/command/shell"
)

// readers write no file and run no program, whatever their arguments.
const readers = ": true false cd pwd echo ls cat head tail wc grep egrep fgrep cut tr nl tac rev paste column fold " +
	"comm cmp diff stat du df basename dirname realpath readlink which whoami id uname date seq sleep jq od " +
	"md5sum sha1sum sha256sum shasum cksum printenv ps"

// gitReaders are the subcommands that only report, unless an option sends the report elsewhere.
const gitReaders = "status diff log show blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree cat-file " +
	"for-each-ref show-ref show-branch merge-base name-rev check-ignore check-attr diff-tree diff-files diff-index " +
	"count-objects cherry range-diff whatchanged version"

// reachOf returns how far a list of simple commands can reach.
func reachOf(commands [][]string) Reach {
	reach := Nothing
	for _, command := range commands {
		reach = min(reach, reachOfOne(command[0], command[1:]))
	}
	return reach
}

// filesShown lists the words that may be files whose text the commands print.
func filesShown(dir string, commands [][]string) (files Patterns) {
	for _, command := range commands {
		switch words := argv.Spec("").Parse(command[1:]).Words(); {
		case command[0] == "cd":
			dir = argv.Join(dir, argv.At(words, 0))
		case argv.In(command[0], "cat head tail sed nl") && len(words) > 0:
			add(&files, argv.Join(dir, words[len(words)-1]))
		}
	}
	return files
}

func reachOfOne(program string, args []string) Reach {
	switch {
	case argv.In(program, readers), argv.In(program, "test [") && argv.In(argv.At(args, 0), "-d -e -f -n -s -x -z") && len(args) <= 3:
		return Nothing
	case program == "git":
		return reachOfGit(args)
	case program == "gh" || program == "glab":
		return reachOfForgeProgram(args)
	case !argv.Known(strings.Join(args, "")):
		return Anything
	case readsWith(program, args):
		return Nothing
	case argv.In(program, "sh bash"):
		return reachOfShell(args)
	}
	if inner := wrapped(program, args); len(inner) > 0 {
		return reachOfOne(inner[0], inner[1:])
	}
	return Anything
}

// reachOfShell looks into the text that a shell is given, unless it reads start-up files too.
func reachOfShell(args []string) Reach {
	a := argv.Spec("o=").Leading(args)
	if !a.Has("c") || !a.Only("c e u o") || slices.ContainsFunc(a.Values("o"), func(option string) bool { return option != "pipefail" }) {
		return Anything
	} else if commands, simple := shell.Simple(argv.At(a.Operands, 0)); simple && !strings.HasPrefix(argv.At(a.Operands, 0), "+") {
		return reachOf(commands)
	}
	return Anything
}

// wrapped returns the command that a program does nothing but run, or none.
func wrapped(program string, args []string) []string {
	switch program {
	case "timeout":
		if a := argv.Spec("s= k=").Leading(args); a.Only("s k") {
			return argv.From(a.Operands, 1)
		}
	case "env":
		for len(args) > 0 && strings.Contains(args[0], "=") {
			if name, value, _ := strings.Cut(args[0], "="); !shell.IsInert(name, value) {
				return nil
			}
			args = args[1:]
		}
		return args
	case "xargs":
		if a := argv.Spec("n= P= L=").Leading(args); a.Only("n P L r 0") && len(a.Operands) > 0 {
			return append(slices.Clone(a.Operands), argv.Unknown())
		}
	}
	return nil
}

// reachOfForgeProgram knows that no alias can take the name of these commands.
func reachOfForgeProgram(args []string) Reach {
	a := argv.Spec("R|repo= q|jq= H|header= X|method= f|raw-field= F|field=").Parse(args)
	topic, verb := argv.At(a.Words(), 0), argv.At(a.Words(), 1)
	builtIn := argv.In(topic, "pr mr issue run ci repo release workflow")
	switch {
	case topic == "search",
		topic == "api" && argv.Known(strings.Join(args, "")) && onlyQueries(a),
		builtIn && argv.In(verb, "view list ls diff status checks watch trace approvers"),
		builtIn && len(args) == 3 && args[2] == "--help" && argv.In(verb, "create edit update merge close comment review checkout"):
		return Nothing
	}
	return Anything
}

// onlyQueries reports whether a call of a forge's API changes nothing there.
func onlyQueries(a argv.Args) bool {
	switch {
	case argv.At(a.Words(), 1) == "graphql":
		return a.Only("jq header paginate raw-field") && !strings.Contains(strings.Join(a.Values("raw-field"), " "), "mutation")
	case a.Value("method") == "GET":
		return a.Only("jq header paginate method raw-field field")
	}
	return a.Only("jq header paginate")
}

// printsLines matches the sed scripts that print or drop some lines by number or by pattern.
var printsLines = sync.OnceValue(func() *regexp.Regexp {
	const address = `(\d+|\$|/[^/\\\[\n]*/)`
	return regexp.MustCompile(`^(\s*(` + address + `(,(` + address + `|\+\d+))?)?\s*[pdq=]\s*(;|$))+$`)
})

// readsWith reports whether a program that can write does not with these arguments.
func readsWith(program string, args []string) bool {
	switch program {
	case "sed":
		a := argv.Spec("n|quiet E|r|regexp-extended").Parse(args)
		return a.Only("quiet regexp-extended") && printsLines().MatchString(argv.At(a.Words(), 0))
	case "find":
		return !slices.ContainsFunc(args, func(arg string) bool {
			return argv.In(arg, "-delete -exec -execdir -ok -okdir -fls") || strings.HasPrefix(arg, "-fprint")
		})
	case "rg":
		return !hasOption(args, "--pre --hostname-bin")
	case "sort":
		return argv.Spec("k= t=").Parse(args).Only("k t n r u h V f b s")
	case "uniq":
		return len(argv.Spec("").Parse(args).Words()) <= 1
	case "tree":
		return argv.Spec("L= I= P=").Parse(args).Only("L I P a d f F dirsfirst gitignore noreport")
	case "man":
		return argv.Spec("").Parse(args).Only("")
	case "file":
		return argv.Spec("").Parse(args).Only("b i L mime mime-type")
	case "test", "[":
		return !slices.Contains(args, "-v") // It evaluates a subscript.
	case "read":
		a := argv.Spec("d=").Parse(args)
		return a.Only("r d") && !slices.ContainsFunc(a.Words(), func(name string) bool { return !shell.IsInert(name, argv.Unknown()) })
	case "printf":
		return !strings.HasPrefix(argv.At(args, 0), "-")
	}
	return false
}

// hasOption also finds a long option that is abbreviated, or has its value attached.
func hasOption(args []string, options string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		given, _, _ := strings.Cut(arg, "=")
		return len(given) > 3 && slices.ContainsFunc(strings.Fields(options), func(option string) bool { return strings.HasPrefix(option, given) })
	})
}

func reachOfGit(args []string) Reach {
	global := argv.Spec("C= c= git-dir= work-tree=").Leading(args)
	verb, words := argv.At(global.Operands, 0), argv.From(global.Operands, 1)
	opensPager := verb == "grep" && argv.Spec("e= f= A= B= C= m=").Parse(words).Has("O")
	options := args // What follows -- is a path, whatever the shell makes of it.
	if end := slices.Index(args, "--"); end > 0 && argv.In(verb, gitReaders) {
		options = args[:end]
	}
	if !argv.Known(strings.Join(options, "")) || !onlyLocates(global) || opensPager || hasOption(words, "--output --ext-diff --open-files-in-pager --edit-description") {
		return Anything
	}
	a := argv.Spec("contains= no-contains= points-at= sort= format=").Parse(words)
	first := argv.At(a.Words(), 0)
	const lists = "a all r remotes v verbose l list n show-current contains no-contains merged no-merged points-at sort format color no-color"
	switch {
	case argv.In(verb, gitReaders), onlyReports(verb, words),
		argv.In(verb, "branch tag") && a.Only(lists) && (first == "" || a.Has("l list merged no-merged")),
		verb == "symbolic-ref" && a.Only("short q quiet") && len(a.Words()) == 1,
		argv.In(verb, "stash worktree") && argv.In(argv.At(words, 0), "list show"),
		verb == "remote" && (first == "" || first == "get-url"),
		verb == "config" && a.Only("get get-all get-regexp l list local global show-origin") && (a.Has("get get-all get-regexp l list") || len(a.Words()) == 1 && strings.Contains(first, ".")):
		return Nothing
	case argv.In(verb, "branch tag") && !a.Has("recurse-submodules"):
		return Refs
	}
	return Anything
}

// onlyLocates reports whether git's own options say no more than where it runs and how its output looks.
func onlyLocates(global argv.Args) bool {
	return global.Only("C c P no-pager no-optional-locks git-dir work-tree") && !slices.ContainsFunc(global.Values("c"), func(setting string) bool {
		key, _, _ := strings.Cut(strings.ToLower(setting), "=")
		return !strings.HasPrefix(key, "color.") && key != "core.quotepath" && setting != "core.pager=cat"
	})
}

// onlyReports reports whether a subcommand that can write is asked only what it would do, or for help.
func onlyReports(verb string, words []string) bool {
	a := argv.Spec("n|dry-run").Parse(words)
	switch {
	case len(words) == 1 && argv.In(words[0], "--help -h"): // An alias would run.
		return argv.In(verb, "add branch checkout cherry-pick clean commit fetch merge pull push rebase reset restore revert stash switch tag worktree")
	case verb == "clean":
		return a.Has("dry-run") && a.Only("dry-run d f x X q")
	case verb == "apply":
		return a.Has("check stat numstat summary") && a.Only("check stat numstat summary v R")
	case verb == "reflog":
		return argv.In(cmp.Or(argv.At(argv.Spec("n=").Parse(words).Words(), 0), "show"), "show HEAD")
	}
	return false
}
