//go:build ship

// These tests build from a clone of the last commit, which takes a minute or two.
package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
)

// newcomer has an empty home folder and a fresh clone of Docket.
type newcomer struct {
	*testkit.World
	t     *testing.T
	clone string
}

func arrive(t *testing.T) newcomer {
	n := newcomer{testkit.NewUninstalled(t), t, filepath.Join(t.TempDir(), "docket")}
	// Go's caches are kept, only to save time.
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		value, err := exec.Command("go", "env", name).Output()
		if err != nil {
			t.Fatal(err)
		}
		n.Env = append(n.Env, name+"="+strings.TrimSpace(string(value)))
	}
	n.Repo.Git("clone", "file://"+testkit.Root(), n.clone)
	return n
}

func (n newcomer) sh(dir, script string) string {
	n.t.Helper()
	command := n.Command("sh", "-ec", script)
	command.Dir, command.Stdin = dir, strings.NewReader("yes\n")
	output, err := command.CombinedOutput()
	if err != nil {
		n.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// commitsInPi runs Herald once the given folders, and the source, are gone.
func (n newcomer) commitsInPi(gone ...string) {
	n.t.Helper()
	for _, dir := range append(gone, n.clone) {
		if err := os.RemoveAll(dir); err != nil {
			n.t.Fatal(err)
		}
	}
	n.Repo.Write("a.txt", "alpha\n")
	n.Model.Script(testkit.Call("herald_propose_commits", testkit.Args{"commits": []testkit.Args{{"message": "Add a", "files": []string{"a.txt"}}}}))
	pi := n.Start()
	pi.Prompt("/herald commit")
	pi.Type("yes")
	pi.AwaitMessage("✓")
	if story := n.sh(n.Repo.Dir, `"$DOCKET_HOME/bin/docket" why HEAD`); !strings.Contains(story, "Add a") {
		n.t.Errorf("docket why printed:\n%s", story)
	}
}

func TestTheREADMEsCommandsWork(t *testing.T) {
	n := arrive(t)
	block := n.sh(n.clone, "awk '/^```/ { fences++; next } fences == 1' README.md")
	var ran []string
	for line := range strings.Lines(block) {
		command, _, _ := strings.Cut(line, "#")
		command = strings.TrimSpace(command)
		ran = append(ran, command)
		if strings.HasPrefix(command, "go test") {
			n.sh(n.clone, fmt.Sprintf("grep -qxF %q .ci/run", command)) // CI runs that one itself
		} else if output := n.sh(n.clone, command); strings.HasSuffix(command, "demo") && !strings.Contains(output, "✓") {
			t.Errorf("the demo printed:\n%s", output)
		}
	}
	if len(ran) != 3 {
		t.Fatalf("the README starts with %q", ran)
	}
	n.commitsInPi()
}

func TestGoInstallWorksWithoutItsSource(t *testing.T) {
	n, bin := arrive(t), t.TempDir()
	n.Env = append(n.Env, "GOBIN="+bin)
	n.sh(n.clone, "go install ./cmd/docket")
	n.sh(bin, "./docket install")
	n.commitsInPi(bin)
}

func TestAReleaseArchiveWorksWithoutItsSource(t *testing.T) {
	n, dist := arrive(t), t.TempDir()
	n.sh(n.clone, fmt.Sprintf(".ci/release v1.2.3 %q %s/%s", dist, runtime.GOOS, runtime.GOARCH))
	name := fmt.Sprintf("docket_v1.2.3_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)
	archive, err := os.ReadFile(filepath.Join(dist, name))
	if sums := n.sh(dist, "cat checksums.txt"); err != nil || sums != fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name) {
		t.Errorf("checksums.txt holds %q (%v)", sums, err)
	}
	if version := n.sh(dist, "tar -xzf "+name+"; ./docket install; ./docket --version"); !strings.Contains(version, "version v1.2.3") {
		t.Errorf("it printed:\n%s", version)
	}
	n.commitsInPi(dist)
}
