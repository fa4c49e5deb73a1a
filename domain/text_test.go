package domain_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"docket/domain"
)

func hostileText() *rapid.Generator[string] {
	parts := rapid.SampledFrom([]string{"a", "é", " ", "`", "```", `"`, `\`, "\n", "\r", "\t", "\x1b[2J", "\x00", "\xff", "\u202e", "\u200b", "\u2028", "\u009b"})
	return rapid.Map(rapid.SliceOf(parts), func(parts []string) string { return strings.Join(parts, "") })
}

func TestNothingEscapesAFence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fence, rest, _ := strings.Cut(domain.Fence(hostileText().Draw(t, "text")), "\n")
		inside, closed := strings.CutSuffix(rest, "\n"+fence)
		hidden := func(r rune) bool { return !unicode.IsGraphic(r) && r != '\n' && r != '\t' }
		if !closed || strings.Contains(inside, fence) || !utf8.ValidString(inside) || strings.ContainsFunc(inside, hidden) {
			t.Fatalf("fenced by %q: %q", fence, rest)
		}
	})
}

func TestAnyNameSurvivesJSONAndShowsAsOneLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path := domain.Path(hostileText().Draw(t, "name"))
		data, _ := json.Marshal(path)
		var back domain.Path
		if err := json.Unmarshal(data, &back); err != nil || back != path || domain.OneLine(path.String()) != path.String() {
			t.Fatalf("%s came back as %s, %v", path, back, err)
		}
	})
}

func TestCodeKeepsBackticksInside(t *testing.T) {
	if got, want := domain.Code("a`b\n"), "`` a`b\\n ``"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
