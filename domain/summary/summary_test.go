package summary_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/domain/summary"
)

func item(i, size int) summary.Item {
	name := fmt.Sprintf("<%d>", i)
	return summary.Item{Name: name, Text: name + "\n" + strings.Repeat("some text\n", size/10)}
}

func TestAnyReadingKeepsToTheBudgetAndAccountsForEveryItem(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		reading := summary.NewReading(rapid.SampledFrom([]int{1000, 8000, 32_000}).Draw(t, "window"))
		sizes := rapid.SliceOfN(rapid.IntRange(0, 100_000), 1, 80).Draw(t, "sizes")
		for i, size := range sizes {
			reading.Add(item(i, size))
		}
		parts := reading.Parts()
		if len(parts.Texts) > summary.MaxParts || parts.Read == 0 {
			t.Fatalf("%d parts hold %d items", len(parts.Texts), parts.Read)
		}
		notes := make([]string, len(parts.Texts))
		for i := range notes {
			notes[i] = strings.Repeat("é", 2000)
		}
		facts := summary.Facts{Kind: summary.Diff, Items: len(sizes), Unit: "file"}
		for _, call := range append(facts.Calls("m", parts), facts.Combine("m", parts, notes)) {
			if len(call.Prompt) > reading.Capacity()/summary.MaxParts {
				t.Fatalf("a prompt has %d bytes", len(call.Prompt))
			}
		}
		all, report := strings.Join(parts.Texts, ""), facts.Report(parts, "")
		for i := range sizes {
			if strings.Contains(all, item(i, 0).Text) != (i < parts.Read) {
				t.Fatalf("item %d is misreported; %d were read", i, parts.Read)
			}
		}
		if strings.Count(all, "[cut short]") > len(parts.Shortened) || strings.Contains(report, "Left out") != (parts.Read < len(sizes)) {
			t.Fatalf("the report is %q", report)
		}
	})
}

func TestPartsEndAtItemBoundaries(t *testing.T) {
	reading := summary.NewReading(8000)
	for i := range 5 {
		reading.Add(item(i, 4000))
	}
	parts := reading.Parts()
	if len(parts.Texts) != 3 || parts.Texts[1] != item(2, 4000).Text+item(3, 4000).Text || len(parts.Shortened) > 0 {
		t.Errorf("got %d parts, and shortened %v", len(parts.Texts), parts.Shortened)
	}
}

func TestAHugeItemDoesNotCrowdOutTheOthers(t *testing.T) {
	reading := summary.NewReading(8000)
	reading.Add(item(0, 5e6))
	reading.Add(item(1, 3000))
	parts := reading.Parts()
	if fmt.Sprint(parts.Shortened) != "[<0>]" || !strings.HasSuffix(parts.Texts[len(parts.Texts)-1], item(1, 3000).Text) {
		t.Errorf("shortened %v", parts.Shortened)
	}
	if !strings.HasPrefix(parts.Texts[1], "[<0>, continued]\n") {
		t.Errorf("the second part starts with %.30q", parts.Texts[1])
	}
}

func TestOnlyAnAnswerIsReused(t *testing.T) {
	call := summary.Call{Kind: summary.Log, Model: "a/main", Prompt: "input"}
	var state summary.State
	var story []string
	for _, command := range []summary.Command{
		summary.Recall{Call: call}, summary.Record{Call: call, Failure: "overloaded"},
		summary.Recall{Call: call}, summary.Record{Call: call, Text: " first\n"}, summary.Recall{Call: call},
	} {
		events, _ := summary.Machine.Decide(state, command)
		state, story = summary.Machine.Fold(state, events...), append(story, fmt.Sprint(events))
	}
	want := "[] [a/main gave no summary of 5 bytes of git log: overloaded] [] [a/main summarised 5 bytes of git log] [Reused the summary that a/main gave of 5 bytes of git log]"
	if got := strings.Join(story, " "); got != want || state.Answer != "first" {
		t.Errorf("got %s and %+v", got, state)
	}
	other := call
	other.Model = "a/cheap"
	if other.Digest() == call.Digest() {
		t.Error("the digest ignores the model")
	}
}
