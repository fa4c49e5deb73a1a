package footprint

import (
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
	}
	if inner := wrapped(program, args); len(inner) > 0 {
		return reachOfOne(inner[0], inner[1:])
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
	a := argv.Spec("R|repo= q|jq= H|header=").Parse(args)
	topic, verb := argv.At(a.Words(), 0), argv.At(a.Words(), 1)
	switch {
	case topic == "search",
		topic == "api" && a.Only("jq header paginate") && argv.Known(strings.Join(args, "")),
		argv.In(topic, "pr mr issue run ci repo release workflow") && argv.In(verb, "view list ls diff status checks watch trace"):
		return Nothing
	}
	return Anything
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
	global := argv.Spec("C=").Leading(args)
	verb, words := argv.At(global.Operands, 0), argv.From(global.Operands, 1)
	opensPager := verb == "grep" && argv.Spec("e= f= A= B= C= m=").Parse(words).Has("O")
	options := args // What follows -- is a path, whatever the shell makes of it.
	if end := slices.Index(args, "--"); end > 0 && argv.In(verb, gitReaders) {
		options = args[:end]
	}
	if !argv.Known(strings.Join(options, "")) || !global.Only("C P no-pager no-optional-locks") || opensPager || hasOption(words, "--output --ext-diff --open-files-in-pager --edit-description") {
		return Anything
	}
	a := argv.Spec("contains= no-contains= points-at= sort= format=").Parse(words)
	first := argv.At(a.Words(), 0)
	const lists = "a all r remotes v verbose l list n show-current contains no-contains merged no-merged points-at sort format color no-color"
	switch {
	case argv.In(verb, gitReaders),
		argv.In(verb, "branch tag") && a.Only(lists) && (first == "" || a.Has("l list merged no-merged")),
		verb == "symbolic-ref" && a.Only("short q quiet") && len(a.Words()) == 1,
		argv.In(verb, "stash worktree") && argv.In(argv.At(words, 0), "list show"),
		verb == "remote" && (first == "" || first == "get-url"),
		verb == "reflog" && (first == "" || first == "show"),
		verb == "config" && a.Only("get get-all get-regexp l list local global show-origin") && (a.Has("get get-all get-regexp l list") || len(a.Words()) == 1 && strings.Contains(first, ".")):
		return Nothing
	case argv.In(verb, "branch tag") && !a.Has("recurse-submodules"):
		return Refs
	}
	return Anything
}
