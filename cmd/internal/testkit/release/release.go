// Package release builds Docket's release archive for this machine, and installs from it.
package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/eventstore/lock"
)

// Version is the one that Build releases.
const Version = "v1.2.3"

// Build returns a folder outside the checkout with the archive and its checksum.
func Build(tb testing.TB) (dist string) {
	tb.Helper()
	// In turns, so that two test processes do not both compile everything.
	turn := lock.Exclusive(filepath.Join(testkit.Root(), "testdata", ".build", "release.lock"))
	if err := turn.Wait(tb.Context()); err != nil {
		tb.Fatal(err)
	}
	defer turn.Release()
	dist = tb.TempDir()
	if output, err := exec.Command(filepath.Join(testkit.Root(), ".ci", "release"), Version, dist, runtime.GOOS+"/"+runtime.GOARCH).CombinedOutput(); err != nil {
		tb.Fatalf(".ci/release: %v\n%s", err, output)
	}
	return dist
}

// Install does as a user would with a download: checks it, unpacks it, installs it in an agent and deletes it.
func Install(tb testing.TB, w *testkit.World, dist, agent string) {
	tb.Helper()
	command := w.Command("sh", "-ec", `cp "$1"/* .; shasum -a 256 -c checksums.txt; tar -xzf docket_*.tar.gz; ./docket install "$2"`, "sh", dist, agent)
	command.Dir = tb.TempDir()
	if result := w.Run(command); result.Status != 0 {
		tb.Fatalf("installing the release: %s%s", result.Stdout, result.Stderr)
	} else if err := os.RemoveAll(command.Dir); err != nil {
		tb.Fatal(err)
	}
}
