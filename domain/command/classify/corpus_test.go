package classify_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/domain/command/classify"
)

// machine is a Lookup over fixed facts, which counts the costly questions.
type machine struct {
	config, aliases  map[string]string
	files, revisions []string
	processes        int
}

func (m *machine) GitConfig(_, key string) string {
	m.processes++
	return m.config[key]
}

func (m *machine) ForgeAlias(program, name string) string { return m.aliases[program+" "+name] }

func (m *machine) Exists(path string) bool { return slices.Contains(m.files, path) }

func (m *machine) IsRevision(_, name string) bool {
	m.processes++
	return slices.Contains(m.revisions, name)
}

func bash(text string) []classify.Act {
	return classify.Classifier{Dir: "/repo", Lookup: &machine{}}.Bash(text)
}

type labelled struct{ Command, Want string }

func corpus(t testing.TB, name string) []labelled {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../../testdata/guard", name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []labelled
	for line := range strings.Lines(string(data)) {
		var c labelled
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		cases = append(cases, c)
	}
	return cases
}

var corpora = []string{"sample", "manuals", "everyday", "unusual"}

func TestCorpusHasNoMissAndNoFalseAlarm(t *testing.T) {
	for _, name := range corpora {
		t.Run(name, func(t *testing.T) {
			for _, c := range corpus(t, name) {
				switch acts := bash(c.Command); {
				case c.Want == "ask" && len(acts) == 0:
					t.Errorf("miss: %s", c.Command)
				case c.Want == "allow" && len(acts) > 0:
					t.Errorf("false alarm: %s\n%s", c.Command, classify.Summary(acts))
				}
			}
		})
	}
}
