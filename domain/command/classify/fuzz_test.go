package classify_test

import (
	"context"
	"flag"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
	"docket/domain/command/classify"
	"docket/domain/command/footprint"
	"docket/domain/command/shell"
)

// oneRepository is a disk with nothing on it but the working tree /repo.
type oneRepository struct{}

func (oneRepository) Real(path string) string              { return path }
func (oneRepository) Exists(path string) bool              { return path == "/repo" }
func (oneRepository) IsDir(path string) bool               { return path == "/repo" }
func (oneRepository) IsTemporary(string) bool              { return false }
func (oneRepository) Repository(string) (string, string)   { return "/repo", "/repo/.git" }
func (oneRepository) GitFolders(string) (string, []string) { return "/repo", []string{"/repo/.git"} }

// rehearsal is what an interpreter that shares none of the reader's logic does with a
// text. It starts no program and touches no file.
type rehearsal struct {
	mu       sync.Mutex
	commands [][]string
	writes   []string
}

type emptyFile struct{ io.Writer }

func (emptyFile) Read([]byte) (int, error) { return 0, io.EOF }
func (emptyFile) Close() error             { return nil }

func (r *rehearsal) open(_ context.Context, path string, flags int, _ os.FileMode) (io.ReadWriteCloser, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if flags&(os.O_WRONLY|os.O_RDWR) != 0 && path != "/dev/null" {
		r.writes = append(r.writes, path)
	}
	return emptyFile{io.Discard}, nil
}

func (r *rehearsal) exec(interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(_ context.Context, args []string) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.commands = append(r.commands, args)
		return nil
	}
}

// rehearse leaves out what is long, may never end, or makes the interpreter create a pipe on disk.
func rehearse(text string) (commands [][]string, writes []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	unsafe := func(part string) bool { return strings.Contains(text, part) }
	if err != nil || len(text) > 400 || slices.ContainsFunc([]string{"<(", ">(", "..", "((", "$[", "coproc", "printf"}, unsafe) {
		return nil, nil
	}
	ctx, stop := context.WithTimeout(context.Background(), time.Second)
	defer stop()
	r, calls := &rehearsal{}, make(chan struct{}, 100)
	runner, _ := interp.New(interp.Env(expand.ListEnviron("HOME=/home")), interp.ExecHandlers(r.exec), interp.OpenHandler(r.open),
		interp.ReadDirHandler2(func(context.Context, string) ([]fs.DirEntry, error) { return nil, nil }),
		interp.CallHandler(func(_ context.Context, args []string) ([]string, error) {
			select {
			case calls <- struct{}{}:
			default:
				stop()
			}
			if args[0] == "unset" { // It panics on an empty name, in a pipeline where nothing can recover.
				args = slices.DeleteFunc(args, func(name string) bool { return name == "" })
			}
			return args, ctx.Err()
		}))
	func() {
		defer func() { _ = recover() }() // The interpreter lacks some of the language.
		_ = runner.Run(ctx, file)
	}()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.commands), slices.Clone(r.writes)
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano())
}

func fuzzing() bool { return flag.Lookup("test.fuzz").Value.String() != "" }

// FuzzShellFragments has each byte choose a piece of the language, which few changes of a letter do.
func FuzzShellFragments(f *testing.F) {
	fragments := slices.Concat(
		[]string{"git push", "git ", "push", "git", "commit", "reset --hard", "gh pr merge", " ", " ", " ", ";", "; ", "x=", "y=", "x+=", "$x", "$y", `"$x"`},
		[]string{"${x", "${y", "}", ":-", ":=", ":+", "#", "%", "/", "//", ":1", "^^", "${!x}", "@", `"$@"`, "$*", "$1", "$2", `"`, "'", `\`, "$(", ")", "(", "{ ", "; }", "`", "\n"},
		[]string{"&&", "||", "|", "eval ", "echo ", "set -- ", "shift;", "f() { ", "f ", "local ", "export ", "unset ", "read x", "<<<", "<<E\n", "\nE\n", "for x in ", "; do ", "; done"},
		[]string{"while ", "if ", "; then ", "; fi", "case $x in ", ") ", ";; esac", "IFS=", "command ", "exec ", "builtin ", "declare -n ", "trap ", " EXIT", "a", "x", "y", "-"},
		[]string{"true", "false", "break", "return", ">f", "x=(", "${x[", "]}", "*", "cd ", "ls ", "x=git;", "x=push;", "y='git push';", "{a,", "$'"})
	for _, seed := range []string{"\x00", "\x0c\x02\x0a\x01\x0f", "\x31\x25\x00\x25", "\x35\x00\x2b\x0a\x36", "\x5e\x0f\x07\x02", "\x5f\x01\x12\x14", "\x60\x13\x14"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		var text strings.Builder
		for _, choice := range choices[:min(len(choices), 40)] {
			text.WriteString(fragments[int(choice)%len(fragments)])
		}
		t.Logf("%q", &text)
		checkReading(t, text.String())
	})
}

func FuzzShellReader(f *testing.F) {
	for _, name := range corpora {
		for i, c := range corpus(f, name) {
			if fuzzing() || i%10 == 0 {
				f.Add(c.Command)
			}
		}
	}
	for _, find := range []string{
		`"$@"git push${x}`, `y='git push'; "$x"eval $*$y`, `f() { git $1; }; $x f push`, `: | y='git push'; $y`,
		`x=git; local x=; $x push`, `y='git push'; ${y^^z z}`, `set -- git push; IFS=/; $*`, `git checkout $1-2`, `command $y git push"$@"`,
		`command "$x"eval git push$y`,
	} {
		f.Add(find)
	}
	f.Fuzz(checkReading)
}

func checkReading(t *testing.T, text string) {
	c := classify.Classifier{Dir: "/repo", Env: []string{"HOME=/home"}, Lookup: &machine{files: []string{"/repo/script"}}, Disk: oneRepository{}}
	c.ReadScript = func(string) (string, bool) { return text, true }
	began := processorTime()
	acts, reach := c.Bash(text), footprint.Bash(shell.Start{Dir: c.Dir, Env: c.Env}, c.Disk, text).Reach
	all := slices.Concat(acts, c.PowerShell(text), c.Args(strings.Fields(text)), c.Bash("./script"))
	if spent := processorTime() - began; fuzzing() && spent > 5*time.Second {
		t.Errorf("reading took %v", spent)
	}
	if slices.ContainsFunc(all, func(act classify.Act) bool { return act.Kind == "" || act.Effect == "" }) || strings.Contains(classify.Summary(all), "\x1b") {
		t.Errorf("it gives %+v", all)
	}
	commands, writes := rehearse(text)
	if reach == footprint.Nothing && len(writes) > 0 {
		t.Errorf("it is taken only to read, and writes %q", writes)
	}
	for _, args := range commands {
		isWrite := argv.In(args[0], "git gh glab tea") && slices.ContainsFunc(c.Args(args), func(act classify.Act) bool { return act.Kind != classify.Unknown })
		// Where all hinges on the arguments, only the shim sees that $ticket-fix has become an option, or $path nothing.
		leftToShim := strings.Contains(text, "$") && len(c.Args(args[:min(len(args), 2)])) == 0
		if isWrite && (len(acts) == 0 && !leftToShim || reach == footprint.Nothing && args[0] == "git" && argv.In(args[1], "commit push reset clean")) {
			t.Errorf("it runs %q, and has the acts %v and the reach %d", args, acts, reach)
		}
	}
}
