package view_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/projections/answer"
	"docket/projections/view"
)

func TestNoTextOfAnyStepLeavesItsBlock(t *testing.T) {
	hostile := rapid.StringOf(rapid.SampledFrom([]rune("`*# \t\r\n\x1b\u202e")))
	fenced := regexp.MustCompile("^`{3,}$")
	rapid.Check(t, func(t *rapid.T) {
		text := "planted" + hostile.Draw(t, "text") + "planted"
		commit := commitOf(text, edited(domain.Path(text), 1))
		steps := []step.Step{
			{Commit: &commit},
			{Push: &step.Push{Branch: text, URLs: []string{text}, Outgoing: []step.Summary{{ID: text, Subject: text}}}},
			{Request: &step.Request{Call: text, Proposal: change.Proposal{Title: text, Description: text}}},
			{Update: &step.Update{Title: text, Description: text}}, {Answer: &step.Answer{Text: text}}, {Merge: &step.Merge{Why: text}},
		}
		shown := view.Proposal(answer.Proposed(herald.Proposed{Steps: steps, Reason: text, Left: []domain.Path{domain.Path(text)}, LeftCount: 1}, nil), view.All)
		if drawn := shown.Text(view.Unpainted); domain.Visible(drawn) != drawn {
			t.Fatalf("a terminal would obey %q", drawn)
		}
		fence := ""
		for line := range strings.SplitSeq(shown.Markdown(), "\n") {
			switch {
			case fence == "" && fenced.MatchString(line):
				fence = line
			case fence == "" && strings.Contains(line, "planted"):
				t.Fatalf("%q stands outside every block", line)
			case line == fence:
				fence = ""
			}
		}
	})
}
