package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Repo is a scratch repository. Its methods end the test when they fail.
type Repo struct {
	// Dir is absolute and free of symbolic links.
	Dir string
	tb  testing.TB
}

// New returns a repository on the branch main, with no commits.
func New(tb testing.TB) *Repo {
	tb.Helper()
	return create(tb, "init", "--quiet")
}

// NewBare returns an empty bare repository.
func NewBare(tb testing.TB) *Repo {
	tb.Helper()
	return create(tb, "init", "--quiet", "--bare")
}

// At returns the helper for a repository that exists.
func At(tb testing.TB, dir string) *Repo {
	return &Repo{Dir: dir, tb: tb}
}

func create(tb testing.TB, args ...string) *Repo {
	tb.Helper()
	Need(tb, "git")
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	r := At(tb, dir)
	r.check(err)
	r.Git(args...)
	return r
}

// Clone returns a clone whose origin is r.
func (r *Repo) Clone() *Repo {
	r.tb.Helper()
	return create(r.tb, "clone", "--quiet", r.Dir, ".")
}

// AddRemote returns a new bare repository, which r knows by name.
func (r *Repo) AddRemote(name string) *Repo {
	r.tb.Helper()
	remote := NewBare(r.tb)
	r.Git("remote", "add", name, remote.Dir)
	return remote
}

// Git runs git and returns its standard output without the final line feed.
func (r *Repo) Git(args ...string) string {
	r.tb.Helper()
	out, err := r.Try(args...)
	if err != nil && args[0] == "fetch" && strings.Contains(out, "cannot lock ref") { // Docket was fetching too.
		out, err = r.Try(args...)
	}
	if err != nil {
		r.tb.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// Try is Git for a command that may fail. A failure's output includes
// standard error.
func (r *Repo) Try(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.Dir, environ(), &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out) + stderr.String(), err
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// Path returns the absolute path of a file in the repository.
func (r *Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

// Write creates or replaces a file, and the folders above it.
func (r *Repo) Write(name, content string) {
	r.tb.Helper()
	r.check(os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
	r.check(os.WriteFile(r.Path(name), []byte(content), 0o644))
}

// Read returns a file's content.
func (r *Repo) Read(name string) string {
	r.tb.Helper()
	content, err := os.ReadFile(r.Path(name))
	r.check(err)
	return string(content)
}

// Remove deletes a file or a folder.
func (r *Repo) Remove(name string) {
	r.tb.Helper()
	r.check(os.RemoveAll(r.Path(name)))
}

// Script writes an executable shell script.
func (r *Repo) Script(name, body string) {
	r.tb.Helper()
	// A child that another test forks meanwhile would hold the file open, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	r.Write(name, "#!/bin/sh\n"+body+"\n")
	r.check(os.Chmod(r.Path(name), 0o755))
}

// Hook installs a shell script as the named git hook.
func (r *Repo) Hook(name, body string) {
	r.tb.Helper()
	hooks := At(r.tb, r.Git("rev-parse", "--path-format=absolute", "--git-path", "hooks"))
	hooks.Script(name, body)
}

// Commit commits everything in the working tree and returns the commit's id.
func (r *Repo) Commit(message string) string {
	r.tb.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Head()
}

// Head returns the id of the current commit.
func (r *Repo) Head() string {
	r.tb.Helper()
	return r.Git("rev-parse", "HEAD")
}

// Status returns git's short status, with every untracked file listed.
func (r *Repo) Status() string {
	r.tb.Helper()
	return r.Git("status", "--porcelain", "--untracked-files=all")
}

func (r *Repo) check(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}
