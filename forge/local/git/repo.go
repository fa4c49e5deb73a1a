// Package git reads and changes a repository through the user's own git
// program, so that their configuration, hooks, filters and signing all apply.
package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"docket/forge/local/internal/raw"
)

// ErrNotRepository says that a folder lies in no git working tree.
var ErrNotRepository = errors.New("not inside a git working tree")

// Repo is one working tree. It is safe for concurrent use.
type Repo struct {
	// Top is the absolute path of the top folder of the working tree, where git is run.
	Top string
	// GitDir holds this working tree's HEAD and index.
	GitDir string
	// CommonDir holds the objects and refs that linked working trees share.
	CommonDir string
	// Folder is where it was opened, relative to Top, and empty at the top.
	Folder string

	watcher  HookWatcher
	audience Audience
	hookless bool
}

// HookWatcher has a say in what a repository's hooks do.
type HookWatcher interface {
	// HookEnv returns, as NAME=value, the variables for a command that runs them.
	HookEnv(top string, args []string) []string
}

// WatchedBy returns a copy whose commits and pushes run their hooks under the watcher.
func (r *Repo) WatchedBy(watcher HookWatcher) *Repo {
	if r == nil {
		return nil
	}
	watched := *r
	watched.watcher = watcher
	return &watched
}

// WithoutHooks returns a copy whose commands run no hooks, which may write working files.
func (r *Repo) WithoutHooks() *Repo {
	hookless := *r
	hookless.hookless = true
	return &hookless
}

// Audience follows hooks as they run.
type Audience interface {
	// HookStarts returns where the hook's output goes, until it ends.
	HookStarts(hook string) io.WriteCloser
}

// Before returns a copy whose hooks run before the audience.
func (r *Repo) Before(audience Audience) *Repo {
	shown := *r
	shown.audience = audience
	return &shown
}

// Open finds the working tree that contains dir, or returns ErrNotRepository.
func Open(ctx context.Context, dir string) (*Repo, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("open repository: %w", err)
	}
	out, err := (&Repo{Top: dir}).Output(ctx, raw.Command{
		Args: []string{"rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix"},
		Env:  []string{inEnglish},
	})
	if said(err, "not a git repository") || said(err, "must be run in a work tree") {
		return nil, fmt.Errorf("%s is %w; change to one or run git init", dir, ErrNotRepository)
	}
	if err != nil {
		return nil, err
	}
	paths := lines(out)
	if len(paths) != 4 {
		return nil, fmt.Errorf("cannot locate the repository at %q: Docket needs git %s or later and a path without line breaks", dir, OldestVersion)
	}
	return &Repo{Top: paths[0], GitDir: paths[1], CommonDir: paths[2], Folder: paths[3]}, nil
}

// inEnglish is set on the few commands whose messages are matched.
const inEnglish = "LC_ALL=C"

func lines(out string) []string { return split(out, "\n") }

// split returns the records of out, each of which ends with the terminator.
func split(out, terminator string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, terminator), terminator)
}
