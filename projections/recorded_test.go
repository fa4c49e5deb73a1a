package projections_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/projections"
	"docket/projections/logtest"
)

func TestEveryEventTypeIsInARecordedLog(t *testing.T) {
	recorded := map[string]bool{}
	for _, path := range must(filepath.Glob(recordings + "*.jsonl")) {
		for _, record := range logtest.Recording(strings.TrimSuffix(filepath.Base(path), ".jsonl")) {
			recorded[record.Type] = true
		}
	}
	for _, name := range projections.Catalog().Types() {
		if !recorded[name] {
			t.Errorf("%s is in no recorded log; run `.ci/record NAME PACKAGE TEST` with a test that causes it", name)
		}
	}
}

func TestWhatAReleaseRecordedNeverChanges(t *testing.T) {
	for line := range strings.Lines(string(must(os.ReadFile(recordings + "released.sha256")))) {
		want, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if got := fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(recordings+name)))); got != want {
			t.Errorf("%s is what a release wrote; restore it, and record under a new name", name)
		}
	}
}
