package footprint

import (
	"path"
	"slices"
	"strings"

	"docket/domain/command/argv"
)

// Effect is a set of things that a git command does.
type Effect uint16

// The effects.
const (
	// Stages changes the index.
	Stages Effect = 1 << iota
	// Rewrites makes files what the index then holds.
	Rewrites
	// Patches changes files in other ways.
	Patches
	// Cleans deletes untracked files, and CleansIgnored ignored ones.
	Cleans
	CleansIgnored
	// MovesHead switches, or moves the branch that is checked out.
	MovesHead
	// MovesRefs changes the refs that it names, and MovesAnyRef others too.
	MovesRefs
	MovesAnyRef
	// Stashes adds or drops stash entries, and Unstashes applies or reads one.
	Stashes
	Unstashes
	// Fetches brings commits from elsewhere.
	Fetches
)

// Run is one git command.
type Run struct {
	// Top is the working tree that it runs in, or "" if that is not known.
	Top  string
	Does Effect
	// Paths limit it. With none, it concerns the whole working tree.
	Paths Patterns
	// Words are its operands, some of which may name refs.
	Words []string
	// Recurses is set if it goes on into submodules.
	Recurses bool
}

// Runs are the git commands of a call.
type Runs []Run

// GitIn returns those that may have run in the working tree.
func (f Footprint) GitIn(top string) Runs {
	return slices.DeleteFunc(slices.Clone(f.Git), func(run Run) bool {
		return run.Top != top && run.Top != "" && (!run.Recurses || !strings.HasPrefix(top, run.Top+"/"))
	})
}

// Do reports whether one of them has one of the effects.
func (runs Runs) Do(effect Effect) bool {
	return slices.ContainsFunc(runs, func(run Run) bool { return run.Does&effect != 0 })
}

// DoTo is Do for one file.
func (runs Runs) DoTo(effect Effect, file string) bool {
	return slices.ContainsFunc(runs, func(run Run) bool {
		return run.Does&effect != 0 && (len(run.Paths) == 0 || run.Paths.Cover(file) || slices.ContainsFunc(run.Paths, func(spec string) bool {
			folder, name := path.Split(spec) // To git, a wildcard stands for slashes too.
			return strings.HasPrefix(name, "*") && strings.HasPrefix(file, folder) && MatchName(name, path.Base(file))
		}))
	})
}

// Move reports whether one of them names the ref as something that it changes.
func (runs Runs) Move(ref string) bool {
	return slices.ContainsFunc(runs, func(run Run) bool {
		return run.Does&MovesAnyRef != 0 || run.Does&MovesRefs != 0 && slices.ContainsFunc(run.Words, func(word string) bool {
			word = word[strings.LastIndexByte(word, ':')+1:]
			return !argv.Known(word) || word == ref || strings.HasSuffix(ref, "/"+word) || strings.HasPrefix(ref, "refs/remotes/"+word+"/")
		})
	})
}

const checksOut = Stages | Rewrites | MovesHead

var gitEffects = map[string]Effect{
	"add": Stages, "stage": Stages, "update-index": Stages,
	"commit":  Stages | MovesHead,
	"restore": Stages | Rewrites, "checkout-index": Patches, "read-tree": Stages | Rewrites,
	"rm": Stages | Rewrites, "mv": Stages, "clean": Cleans,
	"apply": Stages | Patches, "merge-file": Patches,
	"checkout": checksOut | MovesRefs, "switch": checksOut | MovesRefs, "reset": checksOut, "bisect": checksOut,
	"merge": checksOut, "cherry-pick": checksOut, "revert": checksOut, "am": checksOut, "subtree": checksOut,
	"rebase": checksOut | MovesRefs, "pull": checksOut | Fetches, "submodule": checksOut,
	"filter-branch": checksOut | MovesAnyRef, "filter-repo": checksOut | MovesAnyRef,
	"branch": MovesRefs, "tag": MovesRefs, "remote": MovesRefs, "worktree": MovesRefs, "fetch": MovesRefs | Fetches,
	"update-ref": MovesRefs | MovesHead, "symbolic-ref": MovesRefs | MovesHead, "notes": MovesAnyRef, "replace": MovesAnyRef,
	"stash": Stages | Rewrites | Stashes, "reflog": Stashes, "push": 0, "gc": 0,
}

const gitOptions argv.Spec = "m|message= F|file= s|source= e|exclude= pathspec-from-file= f|force u|include-untracked a|all S|staged W|worktree"

func (r *Reader) git(dir string, args []string) {
	global := argv.Spec("C= c= git-dir= work-tree=").Leading(args)
	for _, next := range global.Values("C") {
		dir = argv.Join(dir, next)
	}
	verb, words := argv.At(global.Operands, 0), argv.From(global.Operands, 1)
	effect, known := gitEffects[verb]
	if readsStash(verb, words) {
		top, _ := r.Disk.Repository(dir)
		r.addRun(Run{Top: top, Does: Unstashes})
	}
	if reachOfGit(append([]string{verb}, words...)) == Nothing {
		return
	}
	r.Lingers = r.Lingers || !known || effect&(MovesHead|Fetches) != 0 // Hooks may run.
	a := gitOptions.Parse(words)
	run := Run{Does: effect, Words: a.Words(), Recurses: verb == "submodule" || a.Has("recurse-submodules")}
	if argv.Known(dir) && !global.Has("git-dir work-tree") {
		add(&r.Dirs, dir)
		run.Top, _ = r.Disk.Repository(dir)
	}
	run.Paths = r.pathspecs(dir, r.refine(&run, verb, a, dir))
	r.addRun(run)
}

func (r *Reader) addRun(run Run) {
	if len(r.Git) < mostNames {
		r.Git = append(r.Git, run)
	}
}

// readsStash reports whether a command takes a stash entry's content without applying it.
func readsStash(verb string, words []string) bool {
	if verb == "stash" {
		return argv.At(words, 0) == "show"
	}
	return slices.ContainsFunc(words, func(word string) bool {
		rest, named := strings.CutPrefix(strings.TrimPrefix(strings.TrimPrefix(word, "--source="), "refs/"), "stash")
		return named && (rest == "" || strings.ContainsAny(rest[:1], "@:^"))
	})
}

// refine applies what the arguments change about a command, and returns its pathspecs.
func (r *Reader) refine(run *Run, verb string, a argv.Args, dir string) []string {
	first := argv.At(a.Operands, 0)
	switch verb {
	case "restore":
		if a.Has("staged") && !a.Has("worktree") {
			run.Does = Stages
		} else if a.Has("source") {
			run.Does |= Patches
		}
		return a.Words()
	case "clean":
		if a.Has("x X") {
			run.Does |= CleansIgnored
		}
		return append(a.Words(), ".")[:max(1, len(a.Words()))]
	case "checkout":
		return r.checkout(run, a, dir)
	case "reset":
		if !a.Has("hard merge keep") {
			run.Does &^= Rewrites
		}
	case "add", "stage", "rm":
		return a.Words()
	case "mv":
		r.move(dir, a.Words())
	case "branch":
		if a.Has("message M move") { // -m, which has taken the first name for its value
			run.Does, run.Words = run.Does|MovesHead, append(run.Words, a.Values("message")...)
		}
	case "stash":
		return stash(run, first, a)
	case "worktree":
		if first == "remove" {
			r.delete(dir, argv.At(a.Words(), 1))
		}
	}
	return nil
}

func (r *Reader) checkout(run *Run, a argv.Args, dir string) []string {
	paths := a.Rest
	exists := func(word string) bool { return r.Disk.Exists(argv.Join(dir, word)) }
	if paths == nil && !a.Has("b B orphan t track") && len(a.Operands) > 0 && exists(a.Operands[len(a.Operands)-1]) {
		if len(a.Operands) == 1 && r.Disk.IsDir(argv.Join(dir, a.Operands[0])) && !strings.ContainsAny(a.Operands[0], "./") {
			return nil // A branch often has a folder's name.
		}
		paths = a.Operands
	}
	if len(paths) > 0 {
		run.Does = Stages | Rewrites
	}
	return paths
}

func stash(run *Run, verb string, a argv.Args) []string {
	switch {
	case argv.In(verb, "drop clear store"):
		run.Does = Stashes
	case argv.In(verb, "pop apply"):
		run.Does = Stages | Stashes | Unstashes
	case verb == "branch":
		run.Does |= Unstashes | MovesHead
	case a.Has("include-untracked all"):
		run.Does |= Cleans
	}
	if verb == "push" {
		return a.Words()[1:]
	}
	return a.Rest
}

// pathspecs returns none, which stands for all, unless each of them can be read.
func (r *Reader) pathspecs(dir string, words []string) (paths Patterns) {
	for _, word := range words {
		file := r.locate(dir, word)
		if file == "" || word[0] == ':' {
			return nil
		}
		paths = append(paths, file)
	}
	return paths
}
