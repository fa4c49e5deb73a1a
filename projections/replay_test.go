package projections_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"docket/projections"
)

var update = flag.Bool("update", false, "write the expected state of the recorded logs")

const recordings = "../testdata/logs/"

func TestRecordedLogsReplayToTheirState(t *testing.T) {
	logs, _ := filepath.Glob(recordings + "*.jsonl")
	if len(logs) == 0 {
		t.Fatal("there are no recorded logs")
	}
	for _, path := range logs {
		t.Run(filepath.Base(path), func(t *testing.T) {
			streams := must(replay(string(must(os.ReadFile(path)))))
			got := string(must(json.MarshalIndent(streams, "", "  "))) + "\n"
			expected := strings.TrimSuffix(path, ".jsonl") + ".state.json"
			if *update {
				check(t, os.WriteFile(expected, []byte(got), 0o644))
			}
			want, err := os.ReadFile(expected)
			if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
				t.Errorf("if this is the right state, run the test with -update (%v; -want +got):\n%s", err, diff)
			}
		})
	}
}

func replay(export string) ([]*projections.Folded, error) {
	return projections.Replay(projections.ReadExport(strings.NewReader(export)))
}

func TestAnExportReplaysHoweverItWasSaved(t *testing.T) {
	clean := string(must(os.ReadFile(recordings + "herald-request.jsonl")))
	want := string(must(json.Marshal(must(replay(clean)))))
	for _, saved := range []string{
		"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", " \n\n"), strings.TrimSpace(clean),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
	} {
		equal(t, string(must(json.Marshal(must(replay(saved))))), want)
	}
}

func TestABadExportIsNamed(t *testing.T) {
	lines := strings.SplitAfter(string(must(os.ReadFile(recordings+"herald-request.jsonl"))), "\n")
	for export, problem := range map[string]string{
		"seq,time,type\n":        "line 1 is not an event",
		lines[0] + lines[1][:50]: "line 2 is not an event",
		lines[0] + "{}":          "lacks a stream",
		lines[0] + lines[0]:      "comes twice",
		strings.Replace(lines[0], "herald.started", "herald.flew", 1): "a newer Docket",
		lines[0] + strings.Replace(lines[1], `"steps"`, `"x"`, 1):     "cannot follow",
	} {
		_, err := replay(export)
		contains(t, err, problem)
	}
	gap := must(replay(lines[0] + lines[1] + lines[3] + lines[4]))[0]
	equal(t, []any{gap.Incomplete, gap.Version}, []any{true, int64(2)})
}
