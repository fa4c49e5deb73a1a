// Package gittest gives tests real, disposable git repositories that the
// configuration of whoever runs them cannot affect.
package gittest

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Tests that use git mostly wait for other processes, so more of them can run at
// once than there are processors. The flag -parallel still overrides this.
func init() {
	testing.Init()
	_ = flag.Set("test.parallel", strconv.Itoa(3*runtime.GOMAXPROCS(0))) // Init has defined it.
}

// Need returns the path of program. Without it the test is skipped, or fails
// when CI is "true".
func Need(tb testing.TB, program string) string {
	tb.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Lack(tb, program+" on PATH")
	}
	return path
}

// Lack skips the test for want of something, or fails it when CI is "true".
func Lack(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("this test needs %s", what)
	}
	tb.Skipf("this test needs %s", what)
}

// Long leaves a test to the tag ship.
func Long(tb testing.TB) {
	tb.Helper()
	if !Shipping {
		tb.Skip("this long test runs with -tags ship")
	}
}

// isolation shuts out the user's and the system's git settings, and names the
// author of every commit.
var isolation = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull,
	"GIT_CONFIG_NOSYSTEM=1",
	"GIT_CONFIG_COUNT=5",
	"GIT_CONFIG_KEY_0=user.name", "GIT_CONFIG_VALUE_0=Author",
	"GIT_CONFIG_KEY_1=user.email", "GIT_CONFIG_VALUE_1=author@example.com",
	"GIT_CONFIG_KEY_2=init.defaultBranch", "GIT_CONFIG_VALUE_2=main",
	"GIT_CONFIG_KEY_3=core.excludesFile", "GIT_CONFIG_VALUE_3=" + os.DevNull,
	"GIT_CONFIG_KEY_4=maintenance.auto", "GIT_CONFIG_VALUE_4=false",
}

// Env returns an environment for a child process: this process's, with a
// scratch home folder and none of the user's git settings.
func Env(tb testing.TB) []string {
	tb.Helper()
	return append(environ(), "HOME="+tb.TempDir())
}

func environ() []string {
	return append(slices.DeleteFunc(os.Environ(), isGitVariable), isolation...)
}

func isGitVariable(pair string) bool { return strings.HasPrefix(pair, "GIT_") }

// Isolate shuts the user's git settings out of this process, for tests of code
// that runs git itself. Call it before that code runs.
func Isolate() {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); isGitVariable(pair) && !slices.Contains(isolation, pair) {
			_ = os.Unsetenv(name) // It cannot fail.
		}
	}
	for _, pair := range isolation {
		name, value, _ := strings.Cut(pair, "=")
		_ = os.Setenv(name, value) // The names are valid.
	}
}

// Newest returns the path of a git that takes hooks from its settings, which
// .ci/tools.sh links to as newest-git.
func Newest(tb testing.TB) string {
	tb.Helper()
	path, err := filepath.EvalSymlinks(Need(tb, "newest-git"))
	if err != nil {
		tb.Fatal(err)
	}
	return path
}
