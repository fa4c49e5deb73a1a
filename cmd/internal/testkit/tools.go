// Package testkit runs the built Docket inside real Pi, against a scripted
// model on loopback, with a scratch home folder.
package testkit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"docket/forge/local/gittest"
	"docket/projections/logtest"
)

// Root returns the top folder of Docket's source.
func Root() string { return logtest.Root() }

// Binary returns the path of Docket, built from the source as it is now, and
// with the race detector if the test has it.
func Binary(tb testing.TB) string {
	tb.Helper()
	program, err := build()
	if err != nil {
		tb.Fatal(err)
	}
	return program
}

// NodeModules installs the npm packages that dir's lock file pins, unless they
// are there, and returns their folder.
func NodeModules(tb testing.TB, dir string) string {
	tb.Helper()
	modules := filepath.Join(dir, "node_modules")
	stamp := filepath.Join(modules, ".installed-lock")
	err := exclusively(filepath.Join(dir, ".install.lock"), func() error {
		lock, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
		if installed, _ := os.ReadFile(stamp); err != nil || bytes.Equal(installed, lock) {
			return err
		}
		if err := run(dir, nil, gittest.Need(tb, "npm"), "ci", "--no-audit", "--no-fund"); err != nil {
			return err
		}
		return os.WriteFile(stamp, lock, 0o644)
	})
	if err != nil {
		tb.Fatal(err)
	}
	return modules
}

func piFolder() string { return filepath.Join(Root(), "testdata", "pi") }

// piPath returns a PATH that has the pinned Pi and Node first.
func piPath() string {
	return filepath.Join(piFolder(), "node_modules", ".bin") + string(os.PathListSeparator) + os.Getenv("PATH")
}

// piProgram installs the pinned Pi, unless it is there, and returns its path.
func piProgram(tb testing.TB) string {
	tb.Helper()
	return filepath.Join(NodeModules(tb, piFolder()), ".bin", "pi")
}

func racing() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// buildDir is shared by the test processes of one checkout, so that Docket is
// linked and its extension compiled only when they have changed.
func buildDir() string {
	return filepath.Join(Root(), "testdata", ".build", fmt.Sprintf("race-%t", racing()))
}

// startEnv is from before any test changed HOME, which locates Go's and npm's caches.
var startEnv = os.Environ()

var build = sync.OnceValues(func() (string, error) { return Build("docket", "./cmd/docket") })

// Build runs go build with args in the project's top folder, and returns the program's path, which ends in name.
func Build(name string, args ...string) (string, error) {
	program := filepath.Join(buildDir(), name)
	return program, errors.Join(listSources(), exclusively(buildDir()+".lock", func() error {
		return run(Root(), nil, "go", append([]string{"build", "-ldflags=-s -w", fmt.Sprintf("-race=%t", racing()), "-o", program}, args...)...)
	}))
}

// listSources makes `go test` see that cached results depend on all the source.
func listSources() error {
	return filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != Root() && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")) {
			return filepath.SkipDir
		}
		return err
	})
}

var installOnce struct {
	sync.Once
	err error
}

// sharedExtension returns the folder of an extension that runs Binary.
func sharedExtension() string { return filepath.Join(buildDir(), "home", "pi-docket") }

func installExtension(tb testing.TB) {
	tb.Helper()
	binary, path, home := Binary(tb), piPath(), filepath.Dir(sharedExtension())
	installOnce.Do(func() {
		env := []string{"PATH=" + path, "HOME=" + home, "DOCKET_HOME=" + home, "PI_CODING_AGENT_DIR=" + filepath.Join(home, "agent"), "PI_OFFLINE=1"}
		installOnce.err = exclusively(buildDir()+".lock", func() error {
			logs, _ := filepath.Glob(filepath.Join(home, "docket.db*"))
			for _, log := range logs {
				_ = os.Remove(log) // it may be of another commit's format
			}
			return run(buildDir(), env, binary, "install")
		})
	})
	if installOnce.err != nil {
		tb.Fatal(installOnce.err)
	}
}

func exclusively(path string, work func() error) error {
	lock := flock.New(path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), lock.Lock()); err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

func run(dir string, env []string, program string, args ...string) error {
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, slices.Concat(startEnv, env)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
