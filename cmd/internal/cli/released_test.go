package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"docket/cmd/internal/testkit"
	"docket/eventstore/team/teamtest"
	"docket/projections/logtest"
)

// The first release wrote these while it guarded a reset, made a Herald commit
// and took a PR flow to its merge. Their links are dead, so never serve them.
const (
	formatOneOrigin   = "author@laptop-k3x9c2m7qa"
	formatOneVerified = "57 events verified"
	formatOneHash     = "aca1e14f9555c7f433617245456db1ca87b85a60aab4e8eff9744f5318bde520"
	formatOneRequest  = "http://127.0.0.1:44979/owner/project-1/pull/1"
)

// proof is all that an export has gained since.
var proof = regexp.MustCompile(`,"proof":\{"head":"[^"]*"\}`)

func formatOne(name string) string {
	return filepath.Join(testkit.Root(), "testdata", "logs", "format-1", name)
}

func TestALogOfFormatOneOpensWhole(t *testing.T) {
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	w.WriteFile(w.Paths.Database(), string(logtest.Must(os.ReadFile(formatOne("docket.db")))))
	readFormatOne(t, w)
	printed(t, w.Docket("rebuild"))
	printed(t, w.Docket("verify"), formatOneVerified, formatOneHash)
}

func TestATeamStoreOfFormatOneOpensWhole(t *testing.T) {
	t.Parallel()
	server := teamtest.Start(t)
	server.Load(formatOne("team.sql"))
	readFormatOne(t, testkit.NewWithoutPi(t), "--db", server.Address)
}

func readFormatOne(t *testing.T, w *testkit.World, store ...string) {
	t.Helper()
	docket := func(args ...string) testkit.Result { return w.Docket(append(args, store...)...) }
	printed(t, docket("verify"), formatOneVerified, formatOneHash)
	printed(t, docket("why", formatOneRequest), "Add a greeting", "A typo?", "approved by reviewer")
	printed(t, docket("log", "--all", "reset --hard"), "guard.asked")

	export := strings.ReplaceAll(printed(t, docket("export")), `"origin":"`+formatOneOrigin+`",`, "")
	if diff := cmp.Diff(string(logtest.Must(os.ReadFile(formatOne("export.jsonl")))), proof.ReplaceAllString(export, "")); diff != "" {
		t.Errorf("the export (-released +now):\n%s", diff)
	}
	file := filepath.Join(t.TempDir(), "export.jsonl")
	w.WriteFile(file, export)
	printed(t, w.Docket("replay", file), "guard/", "herald/", "prflow/", "summary/", "watch/")
}

func printed(t *testing.T, result testkit.Result, parts ...string) string {
	t.Helper()
	if result.Status != 0 {
		t.Errorf("it ended with %d: %s%s", result.Status, result.Stdout, result.Stderr)
	}
	for _, part := range parts {
		if !strings.Contains(result.Stdout, part) {
			t.Errorf("%q is missing from:\n%s", part, result.Stdout)
		}
	}
	return result.Stdout
}
