// Package footprint finds what a command line does to files: whether it only
// reads, and which paths it names as written, deleted or moved. What it cannot
// tell, it leaves unnamed.
package footprint

import (
	"slices"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/shell"
)

// Reach is how much of a repository a call can change.
type Reach uint8

// The reaches. The zero value is the widest.
const (
	// Anything may change.
	Anything Reach = iota
	// Named reaches only the paths in Writes, as a file tool does.
	Named
	// Refs reaches refs and settings, but no file.
	Refs
	// Nothing is proven only to read.
	Nothing
)

// Footprint is what a call says of itself. Its paths are absolute.
type Footprint struct {
	Reach Reach
	// Writes are the files that it writes, and Fills where it copies or moves things to.
	Writes, Fills Patterns
	// Removes are deleted or moved away with all that they hold, and Deletes
	// those of them that are deleted.
	Removes, Deletes Patterns
	// Prunes are folders in which it deletes some files.
	Prunes Patterns
	// Stages are the files whose entries in the index it changes, if its reach is Refs.
	Stages []string
	// Mentions are the words that may be files, whatever is done with them.
	Mentions Patterns
	Git      Runs
	// Dirs are where its programs run.
	Dirs     []string
	Programs []string
	// Lingers is set if a program may take long, or write what it does not name.
	Lingers bool
}

// Disk answers questions about files without starting a process.
type Disk interface {
	// Real resolves the symbolic links in as much of the path as exists.
	Real(path string) string
	Exists(path string) bool
	IsDir(path string) bool
	// Repository returns the top of the working tree around a path and its git
	// folder, or "".
	Repository(path string) (top, gitDir string)
}

// mostNames bounds each list of a footprint.
const mostNames = 1000

// Reader gathers the footprint of a text. It is a shell.Observer.
type Reader struct {
	Footprint
	Disk Disk
	// RemovalsOnly spares the work on programs that remove nothing.
	RemovalsOnly bool
}

// Bash returns the footprint of a shell command.
func Bash(start shell.Start, disk Disk, text string) Footprint {
	commands, simple := shell.Simple(text)
	reach := Anything
	if simple {
		reach = reachOf(commands)
	}
	if reach == Nothing {
		return Footprint{Reach: Nothing, Mentions: filesShown(start.Dir, commands)}
	}
	f := read(start, disk, func(s shell.Start) error { return s.Bash(text) })
	f.Reach = reach
	return f
}

// PowerShell returns the footprint of a PowerShell command, which is never proven only to read.
func PowerShell(start shell.Start, disk Disk, text string) Footprint {
	return read(start, disk, func(s shell.Start) error { return s.PowerShell(text) })
}

func read(start shell.Start, disk Disk, walk func(shell.Start) error) Footprint {
	r := &Reader{Disk: disk}
	start.Visit, start.Observer = func(shell.Call) {}, r
	if walk(start) != nil {
		r.Lingers = true
	}
	return r.Footprint
}

// Redirect implements shell.Observer.
func (r *Reader) Redirect(dir, file string) {
	if !strings.HasPrefix(file, "/dev/") {
		r.write(dir, file)
	}
}

// Run implements shell.Observer.
func (r *Reader) Run(call shell.Call) (output string, known bool) {
	name, args := argv.Program(call.Args[0]), call.Args[1:]
	output, known = r.pathPrinted(name, args, call.Dir)
	if known {
		return output + "\n", true
	}
	if r.RemovalsOnly && !mayRemove(name, args) {
		return "", false
	}
	r.Lingers = r.Lingers || call.Background()
	add(&r.Dirs, call.Dir)
	add(&r.Programs, name)
	for _, word := range args {
		if word != "" && word[0] != '-' && !strings.Contains(word, "\n") {
			add(&r.Mentions, argv.Join(call.Dir, word))
		}
	}
	rule := fileRules()[name]
	switch {
	case call.Guessed:
	case name == "git":
		r.git(call.Dir, args)
		return "", false
	case rule != nil:
		rule(r, call.Dir, args)
	}
	if isInterpreter(name) {
		r.inlineCode(call.Dir, append([]string{call.Stdin}, args...))
	}
	r.Lingers = r.Lingers || !argv.In(name, brief)
	return "", false
}

func isInterpreter(program string) bool {
	return argv.In(strings.TrimRight(program, "0123456789."), "python node ruby perl deno bun")
}

func mayRemove(program string, args []string) bool {
	if program == "git" {
		return slices.Contains(args, "mv") || slices.Contains(args, "worktree")
	}
	return argv.In(program, deleters+" trash trash-put mv gmv rsync find gfind") || isInterpreter(program)
}

const deleters = "rm grm rmdir unlink shred rimraf del-cli remove-item"

// brief lists the programs that end at once and write only what they name.
const brief = "echo printf cat tee pwd true false ls test [ head tail wc grep sed rm rmdir mv cp mkdir touch ln chmod"

// add appends an item that is known and new.
func add[S ~[]string](list *S, item string) {
	if item != "" && argv.Known(item) && len(*list) < mostNames && !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

// Merge returns the footprint of a call that does what both do.
func (f Footprint) Merge(other Footprint) Footprint {
	f.Writes, f.Fills = slices.Concat(f.Writes, other.Writes), slices.Concat(f.Fills, other.Fills)
	f.Removes, f.Deletes = slices.Concat(f.Removes, other.Removes), slices.Concat(f.Deletes, other.Deletes)
	f.Git = slices.Concat(f.Git, other.Git)
	return f
}
