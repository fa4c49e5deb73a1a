package sidecar_test

import (
	"os"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
)

func TestPiWorksOnAfterItsSidecarDies(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	pi := w.Start()
	first := pi.Sidecar()
	pi.KillSidecar()

	w.Model.Script(testkit.Bash("git log --format=%s"))
	pi.Prompt("look around")
	if result := pi.AwaitTool("bash"); result.Failed || !strings.Contains(result.Text, "Start the project") {
		t.Errorf("bash gave %q", result.Text)
	}
	if pi.Sidecar() == first {
		t.Error("the sidecar was not replaced")
	}
	pi.Kill() // returns only if the sidecar ends with Pi
}

func TestWithoutASidecarOnlyWritesAreBlocked(t *testing.T) {
	t.Parallel()
	w := testkit.NewUninstalled(t)
	if result := w.Docket("install"); result.Status != 0 {
		t.Fatal(result.Stderr)
	}
	if err := os.Remove(w.Paths.Binary()); err != nil {
		t.Fatal(err)
	}
	head := w.Repo.Head()
	w.Repo.Write("notes.txt", "mine")
	pi := w.Start()
	pi.AwaitNotify("docket doctor")

	w.Model.Script(testkit.Bash("git commit --allow-empty -m x"), testkit.Bash("rm notes.txt"), testkit.Call("write", testkit.Args{"path": "notes.txt", "content": ""}),
		testkit.Bash("git status && cat .git/HEAD"))
	pi.Prompt("go")
	if blocked := pi.AwaitTool("bash"); !blocked.Failed || !strings.Contains(blocked.Text, "cannot be checked") || w.Repo.Head() != head {
		t.Errorf("the commit gave %q", blocked.Text)
	}
	for _, tool := range []string{"bash", "write"} {
		if blocked := pi.AwaitTool(tool); !blocked.Failed || w.Repo.Read("notes.txt") != "mine" {
			t.Errorf("%s gave %q", tool, blocked.Text)
		}
	}
	if read := pi.AwaitTool("bash"); read.Failed {
		t.Errorf("the read gave %q", read.Text)
	}
}
