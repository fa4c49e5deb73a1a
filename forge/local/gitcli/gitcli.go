// Package gitcli runs the few git commands that are needed before there is a
// repository to open. The shims import it, so unlike package git it must stay light.
package gitcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const timeout = 10 * time.Second

// Git is a way to start git. The zero value is the one on the PATH, with this
// process's folder and environment.
type Git struct {
	Program, Dir string
	Env          []string
}

// run returns what git printed, even if it failed.
func (g Git) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	command := exec.CommandContext(ctx, cmp.Or(g.Program, "git"), args...)
	command.Dir, command.Env = g.Dir, g.Env
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s failed (%w): %s", args[0], err, strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// Version returns git's version, such as "2.39.5".
func (g Git) Version(ctx context.Context) (string, error) {
	out, err := g.run(ctx, "version")
	return strings.TrimPrefix(out, "git version "), err
}

// ExecPath returns the folder of git's own programs.
func (g Git) ExecPath(ctx context.Context) (string, error) { return g.run(ctx, "--exec-path") }

// RunsConfiguredHooks reports whether git runs a hook that only its settings name.
func (g Git) RunsConfiguredHooks(ctx context.Context) bool {
	g.Dir = "/" // A repository's own hook would run too.
	_, err := g.run(ctx, "-c", "hook.trial.event=pre-push", "-c", "hook.trial.command=exit 42;", "hook", "run", "pre-push")
	exit, failed := errors.AsType[*exec.ExitError](err)
	return failed && exit.ExitCode() == 42
}

// Setting returns the value of a setting, or "" if it has none or git cannot say.
func (g Git) Setting(ctx context.Context, key string) string {
	value, _ := g.run(ctx, "config", "--get", key)
	return value
}

// IsCommit reports whether a revision is known to name a commit.
func (g Git) IsCommit(ctx context.Context, revision string) bool {
	_, err := g.run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	return err == nil
}

// IsRemoteBranch reports whether any remote is known to have a branch of that name.
func (g Git) IsRemoteBranch(ctx context.Context, name string) bool {
	ref, _ := g.run(ctx, "for-each-ref", "--count=1", "refs/remotes/*/"+name)
	return ref != ""
}

// Locate returns the folders that git works on when it is given options such as
// -C. Outside a working tree there is no top, and outside a repository neither.
func (g Git) Locate(ctx context.Context, options ...string) (commonDir, top string) {
	// Where it fails, git prints what it can.
	out, _ := g.run(ctx, slices.Concat(options, []string{"rev-parse", "--path-format=absolute", "--git-common-dir", "--show-toplevel"})...)
	commonDir, top, _ = strings.Cut(out, "\n")
	return commonDir, top
}

// PushURLs returns where each remote's pushes go, when git is given options such as -C.
func (g Git) PushURLs(ctx context.Context, options ...string) map[string][]string {
	out, _ := g.run(ctx, append(slices.Clip(options), "remote", "--verbose")...) // Outside a repository there are none.
	remotes := map[string][]string{}
	for line := range strings.SplitSeq(out, "\n") {
		if entry, pushes := strings.CutSuffix(line, " (push)"); pushes {
			name, address, _ := strings.Cut(entry, "\t")
			remotes[name] = append(remotes[name], address)
		}
	}
	return remotes
}

// Create makes a repository of the folder, with its files as the first commit on main.
func (g Git) Create(ctx context.Context, message string) error {
	for _, args := range [][]string{{"init", "--initial-branch=main"}, {"add", "."}, {"commit", "--message=" + message}} {
		if _, err := g.run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// ShortStatus returns what git status --short prints.
func (g Git) ShortStatus(ctx context.Context) (string, error) { return g.run(ctx, "status", "--short") }

// ShortLog returns what git log --oneline prints.
func (g Git) ShortLog(ctx context.Context) (string, error) { return g.run(ctx, "log", "--oneline") }
