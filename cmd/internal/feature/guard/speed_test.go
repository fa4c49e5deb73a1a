package guard_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
)

func testdata(name string) string { return filepath.Join(testkit.Root(), "testdata", name) }

func BenchmarkHookProcess(b *testing.B) { testkit.AtBothSizes(b, measureHookProcess) }

func measureHookProcess(b *testing.B, scale int) {
	for name, line := range map[string]string{"harmless": "git status && git diff --stat | tail -n 5\n", "parsed": "git status 2>&1 | sort\n"} {
		command := strings.Repeat(line, scale)
		b.Run(name, func(b *testing.B) {
			w := testkit.NewUninstalled(b)
			node := strings.TrimSpace(w.Run(w.Command("sh", "-c", "command -v node")).Stdout)
			hook := func(program string, args ...string) func() *exec.Cmd {
				return func() *exec.Cmd {
					process := w.Command(program, args...)
					process.Stdin = strings.NewReader(hookInput(w, "Bash", command))
					return process
				}
			}
			medians := testkit.Race(b, hook("docket", "hook", "claude"), hook(node, testkit.SafetyNet(b, "bin/cc-safety-net.js"), "hook", "--coding-cli"))
			testkit.ReportBesidePeer(b, medians[0], medians[1])
		})
	}
}

func BenchmarkCheckInsidePi(b *testing.B) {
	w := testkit.NewUninstalled(b)
	w.Docket("install")
	w.Configure(testkit.Args{"packages": []string{}}) // measure.ts loads the extension itself.
	w.Env = append(w.Env, "DOCKET_EXTENSION="+filepath.Join(w.Paths.Extension(), "index.ts"),
		"PEER_API="+testkit.SafetyNet(b, "api.js"), "CORPUS="+testdata("guard/sample.jsonl"))
	pi := w.Start("-e", testdata("guard/measure.ts"))
	testkit.AtBothSizes(b, func(b *testing.B, repeats int) {
		var ours, theirs, byMeans float64
		for b.Loop() {
			pi.Type(fmt.Sprint("/measure 5 ", repeats))
			if _, err := fmt.Sscanf(pi.AwaitNotify("measured").Text, "measured %g %g %g", &ours, &theirs, &byMeans); err != nil {
				b.Fatal(err)
			}
		}
		testkit.ReportBesidePeer(b, ours, theirs)
		b.ReportMetric(byMeans, "times-faster-by-means")
	})
}

// BenchmarkShim puts an empty Go program in git's place, and so measures both
// what the shim adds and the start that it is held against.
func BenchmarkShim(b *testing.B) { testkit.AtBothSizes(b, measureShim) }

func measureShim(b *testing.B, scale int) {
	w, dir := testkit.NewWithoutPi(b), b.TempDir()
	empty, shim := filepath.Join(dir, "git"), filepath.Join(dir, "docket-shims-1", "git")
	w.WriteFile(filepath.Join(dir, "empty.go"), "package main\n\nfunc main() {}\n")
	if out, err := exec.Command("go", "build", "-o", empty, filepath.Join(dir, "empty.go")).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	w.WriteFile(filepath.Join(filepath.Dir(shim), "session.json"), "{}")
	if err := os.Symlink(testkit.Binary(b), shim); err != nil {
		b.Fatal(err)
	}
	w.Env = append(w.Env, "PATH="+filepath.Dir(shim)+":"+dir, "PI_SESSION_ID=session")
	args := append([]string{"status"}, slices.Repeat([]string{"--short"}, scale)...)
	medians := testkit.Race(b,
		func() *exec.Cmd { return w.Command(empty, args...) },
		func() *exec.Cmd { return w.Command(shim, args...) })
	b.ReportMetric(medians[0], "empty-ms")
	b.ReportMetric(medians[1]-medians[0], "added-ms")
	b.ReportMetric((medians[1]-medians[0])/medians[0], "empty-starts-added")
}
