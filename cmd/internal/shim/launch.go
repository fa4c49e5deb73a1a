package shim

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/classify"
	"docket/forge/local/gitcli"
)

// launching is the hook's event when git starts one of a mirror's programs.
const launching = "launch"

// launch runs the program that git wants, unless that git is a push which is refused.
// Every push starts one to reach its remote, with or without hooks.
func launch(folder, called string, args []string) int {
	name, callers := filepath.Base(called), ancestors()
	nearest := slices.IndexFunc(callers, func(d description) bool { return isGit(d.args) })
	if nearest >= 0 {
		// A git that is no child of the push is its hook's, and the push was judged before that.
		if nearest == 0 || name != "git" {
			if err := gatePush(folder, callers[nearest:]); err != nil {
				return fail(1, err)
			}
		}
		adoptExecPath(callers[nearest])
	}
	args = append([]string{name}, args...)
	if name == "git" && enclosing() != nil {
		return Main(append([]string{called}, args[1:]...))
	}
	path := withoutShims(filepath.SplitList(os.Getenv("PATH")))
	if name == "ssh" { // A wrapper of that name looks for the next one.
		Variables{"PATH": strings.Join(path, ":")}.export()
	}
	program := Find(name, slices.Concat(filepath.SplitList(os.Getenv(realExecPathVariable)), []string{mirroredBy(filepath.Dir(called))}, path))
	if program == "" {
		return fail(127, fmt.Errorf("%s is not on the PATH; install it or correct the PATH", name))
	}
	return become(program, args)
}

// adoptExecPath keeps a git with its own programs. A machine can have several gits,
// and the mirror is of the one on the session's PATH.
func adoptExecPath(git description) {
	if os.Getenv(realExecPathVariable) == "" {
		program, _ := startOf(git.ID)
		own, _ := gitcli.Git{Program: program, Env: append(os.Environ(), execPathVariable+"=")}.ExecPath(context.Background())
		Variables{realExecPathVariable: own}.export()
	}
}

// gatePush judges the first of the callers if it pushes. It does so in that git's
// environment, much of which a transport does not get.
func gatePush(folder string, callers []description) error {
	command, outer := subcommand(callers[0].args), enclosing()
	pushes := argv.At(command, 1) == "push" || argv.At(command, 1) == "send-pack" && !slices.Contains(command, "--stateless-rpc")
	if !pushes || startedByUser() || outer != nil && outer.Forge {
		return nil
	}
	defer setEnvironment(os.Environ())
	if _, env := startOf(callers[0].ID); len(env) > 0 {
		setEnvironment(env)
	}
	_ = os.Unsetenv("GIT_PREFIX") // It would be that of an earlier git.
	return judgeCaller(folder, prePush, callers, slices.Insert(command, 1, withoutFolders(classify.GitOptions(callers[0].args[1:]))...))
}

// withoutFolders drops each -C of git's options, since its children start there.
func withoutFolders(options []string) (rest []string) {
	for i := 0; i < len(options); i++ {
		if options[i] == "-C" {
			i++
		} else {
			rest = append(rest, options[i])
		}
	}
	return rest
}

func setEnvironment(env []string) {
	os.Clearenv()
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		_ = os.Setenv(name, value) // It was a variable a moment ago.
	}
}
