package agents

import (
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/release"
	"docket/forge/local/gittest"
)

// stageVariable tells a test binary that Isolated has started it.
const (
	stageVariable    = "DOCKET_TEST_NAMESPACE"
	entering, inside = "entering", "inside"
)

// releaseVariable gives it the folder of a release, built before any agent competes for the processor.
const releaseVariable = "DOCKET_TEST_RELEASE"

// Isolated runs a top-level test in a copy of this process that can reach nothing but its
// own loopback. The model, the forge and the agents all live there.
func Isolated(t *testing.T, test func(*testing.T)) {
	gittest.Long(t)
	if os.Getenv(stageVariable) == inside {
		test(t)
		return
	}
	pinned(t) // These two may need the network.
	testkit.Binary(t)
	run := "^" + regexp.QuoteMeta(t.Name()) + "$"
	if _, subtests, found := strings.Cut(flag.Lookup("test.run").Value.String(), "/"); found {
		run += "/" + subtests
	}
	child := exec.Command(os.Args[0], "-test.run="+run, "-test.v", "-test.parallel=3", "-test.timeout="+flag.Lookup("test.timeout").Value.String())
	child.Env = append(os.Environ(), stageVariable+"="+entering, releaseVariable+"="+release.Build(t))
	var output strings.Builder
	child.Stdout, child.Stderr = &output, &output
	if err := startIsolated(child); err != nil {
		gittest.Lack(t, "a private network namespace ("+err.Error()+")")
	}
	if err := child.Wait(); err != nil {
		t.Error(err)
	}
	t.Log("in the namespace:\n" + output.String())
}
