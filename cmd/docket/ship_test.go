//go:build ship

// These tests build from a clone of the last commit, which takes a minute or two.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/release"
)

// newcomer has an empty home folder and a fresh clone of Docket.
type newcomer struct {
	*testkit.World
	t             *testing.T
	clone, commit string
}

func arrive(t *testing.T) newcomer {
	n := newcomer{World: testkit.NewUninstalled(t), t: t, clone: filepath.Join(t.TempDir(), "docket")}
	// Go's caches are kept, only to save time.
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		value, err := exec.Command("go", "env", name).Output()
		if err != nil {
			t.Fatal(err)
		}
		n.Env = append(n.Env, name+"="+strings.TrimSpace(string(value)))
	}
	n.Repo.Git("clone", "file://"+testkit.Root(), n.clone)
	n.commit = n.sh(n.clone, "git rev-parse HEAD")[:12]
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

func (n newcomer) says(dir, program, version string) {
	n.t.Helper()
	if printed := n.sh(dir, program+" --version"); !strings.HasPrefix(printed, "docket version "+version) {
		n.t.Errorf("%s is not %s but %s", program, version, printed)
	}
}

// commitsInPi runs Herald with the installed version, once the given folders and the source are gone.
func (n newcomer) commitsInPi(version string, gone ...string) {
	n.t.Helper()
	for _, dir := range append(gone, n.clone) {
		if err := os.RemoveAll(dir); err != nil {
			n.t.Fatal(err)
		}
	}
	n.says(n.Repo.Dir, `"$DOCKET_HOME/bin/docket"`, version)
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
	n.commitsInPi("devel (commit " + n.commit + ")")
}

func TestGoInstallWorksWithoutItsSource(t *testing.T) {
	n, bin := arrive(t), t.TempDir()
	n.Env = append(n.Env, "GOBIN="+bin)
	modified := "devel (commit " + n.commit + ", modified)"
	n.sh(n.clone, "echo >>README.md; go install -buildvcs=true ./cmd/docket")
	n.says(bin, "./docket", modified)
	n.sh(bin, "./docket install")

	// Without Go's record, the clone answers for as long as it builds the same program.
	n.Env = append(n.Env, "GOFLAGS="+os.Getenv("GOFLAGS")+" -buildvcs=false")
	n.sh(n.clone, "go build ./cmd/docket")
	n.says(n.clone, "./docket", modified)
	n.sh(n.clone, "echo 'var _ = 0' >>cmd/docket/main.go")
	n.says(n.clone, "./docket", "devel (commit unknown)")

	n.commitsInPi(modified, bin)
}

func TestAReleaseArchiveWorksWithoutItsSource(t *testing.T) {
	n := arrive(t)
	release.Install(t, n.World, release.Build(t), "pi")
	n.commitsInPi(release.Version + " (commit " + n.commit)
}
