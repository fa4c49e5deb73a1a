package mcp

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/agent"
)

func TestFormsHoldAllOfAQuestionWithinTheScreen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"git", " ", " ", "\n", "漢字", strings.Repeat("x", 90), "\x1b[2J", "\t", "é"}
	bare := strings.NewReplacer(" ", "", "\n", "").Replace
	for range 300 {
		var q agent.Question
		for range random.IntN(60) {
			q.Detail += words[random.IntN(len(words))]
		}
		lines, whole := linesOf(q)
		for most, lay := range map[int]func([]string) []form{messageLines: inFields, pageLines: inPages} {
			var shown []string
			for _, f := range lay(slices.Clone(lines)) {
				if len(f.message) > most {
					t.Fatalf("a message has %d lines", len(f.message))
				}
				shown = slices.Concat(shown, f.message, f.more)
			}
			for _, line := range shown {
				if fitting(line, messageWidth) < len(line) || strings.ContainsAny(line, "\x1b\t") {
					t.Fatalf("the screen would cut or obey %q", line)
				}
			}
			if text := strings.Join(shown, "\n"); !whole || bare(text) != bare(strings.Join(lines, "")) {
				t.Fatalf("%q is shown as %q", q.Detail, text)
			}
		}
	}
}

func TestOnlyDocketsOwnWordsAreRespelt(t *testing.T) {
	got := codex.plain("**Type** `/herald cancel` in `a**b**/docket`\n````\n/herald **is** text\n```\n````\nor /pr-flow on.")
	if want := "Type `$herald cancel` in `a**b**/docket`\n  /herald **is** text\n  ```\nor $pr-flow on."; got != want {
		t.Errorf("got %q", got)
	}
}
