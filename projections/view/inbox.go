package view

import (
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"docket/projections"
	"docket/projections/answer"
)

// Inbox shows each section that has items, with up to limit of them.
func Inbox(inbox answer.Inbox, now time.Time, limit int) (d Document) {
	if len(inbox) == 0 {
		return Document{{Note: say("Nothing waits for you, nothing is blocked, and nothing has merged lately.")}}
	}
	for _, section := range answer.Sections() {
		if items := inbox.In(section); len(items) > 0 {
			d = append(d, inboxSection(section, items, now, limit))
		}
	}
	return d
}

func inboxSection(of answer.Section, items answer.Inbox, now time.Time, limit int) Section {
	tone := map[answer.Section]projections.Tone{answer.Waiting: projections.Asking, answer.Blocked: projections.Trouble, answer.Merged: projections.Good}[of]
	section := Section{Title: Line{Style(tone).of(of.Title())}, Note: Line{Faint.of(strconv.Itoa(len(items)))}, Tone: tone}
	for _, item := range items[:min(len(items), limit)] {
		title := Span{Text: item.Title, Style: Strong, Show: item.ID, Why: item.URL}
		section.Blocks = append(section.Blocks, slices.Concat(Block{{title}}, reasons(item.Why), Block{whereabouts(item, now)}))
	}
	if more := len(items) - limit; more > 0 {
		section.Blocks = append(section.Blocks, Block{say("… and %d more, which `docket inbox` lists", more)})
	}
	return section
}

func reasons(texts []string) (block Block) {
	for _, text := range texts {
		block = append(block, Line{Plain.of(InLocalZone(text))})
	}
	return block
}

// whereabouts says when and where an item arose, and how to find it.
func whereabouts(item answer.Item, now time.Time) Line {
	line := Line{Faint.of(humanize.RelTime(item.Time, now, "ago", "from now") + " · " + item.URL + item.ID)}
	if item.Origin != "" {
		line = append(line, Faint.of(" · "+item.Origin))
	}
	if item.Repo != "" {
		line = append(line, Faint.of(" · "), Faint.of(item.Repo).showing(item.Session))
	}
	return line
}
