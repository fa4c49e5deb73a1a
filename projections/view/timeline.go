package view

import (
	"slices"
	"time"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/projections"
)

// Timeline turns entries into rows, one at a time so that a log can be followed.
// The zero Timeline is ready for the first.
type Timeline struct{ heading Line }

// Row is one event of a timeline.
type Row struct {
	// Heading is set where a stretch of one day, place and session begins.
	Heading     Line
	Seq         int64
	Clock, Type string
	Tone        projections.Tone
	Summary     Line
	// Quote is what somebody wrote that the summary leaves out.
	Quote Block
	// Links lead to more, in a medium that has links.
	Links Line
}

// Row returns the row of the next entry.
func (t *Timeline) Row(entry projections.Entry) Row {
	entry = entry.Decoded()
	row := Row{
		Seq: entry.Seq, Clock: entry.Time.Local().Format(time.TimeOnly), Type: domain.OneLine(entry.Type), Tone: entry.Tone(),
		Summary: Line{Plain.of(entry.Summary())}, Quote: lines(Quoted, entry.Quote()), Links: links(entry),
	}
	if id := entry.Begins(); id != "" {
		row.Summary = append(row.Summary, Plain.of("  "), Faint.of("("+id+")").showing(id))
	}
	if heading := headingOf(entry); !slices.Equal(heading, t.heading) {
		row.Heading, t.heading = heading, heading
	}
	return row
}

func headingOf(entry projections.Entry) Line {
	line := Line{Strong.of(entry.Time.Local().Format("Mon 2 Jan 2006"))}
	for _, place := range []string{entry.Origin, entry.Repo} {
		if place != "" {
			line = append(line, Strong.of("  "+place))
		}
	}
	if entry.Session != "" {
		line = append(line, Plain.of("  "), Faint.of("session "+entry.Session).showing(entry.Session))
	}
	return line
}

func links(entry projections.Entry) Line {
	if request := entry.Request(); request != nil {
		return Line{{Text: "story", Why: request.Ref.URL()}}
	}
	switch event := entry.Event().(type) {
	case herald.Proposed, prflow.Planned:
		return Line{{Text: "details", Show: entry.Proposal()}}
	case step.Finished:
		if event.Commit != "" {
			return Line{{Text: "story", Why: event.Commit}}
		}
	}
	return nil
}

func (s Span) showing(id string) Span {
	s.Show = id
	return s
}
