package projections

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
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
			streams := must(Replay(ReadExport(strings.NewReader(string(must(os.ReadFile(path)))))))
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

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
