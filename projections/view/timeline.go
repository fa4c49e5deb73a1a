package view

import (
	"slices"
	"time"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/journal"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/projections"
	"docket/projections/answer"
)

// Timeline turns entries into rows, one at a time so that a log can be followed.
// The zero Timeline is ready for the first.
type Timeline struct {
	// AsHappened dates rows by the forge's times, for entries that are in that order.
	AsHappened bool

	heading        Line
	session, agent string
}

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
	at := entry.Time
	if t.AsHappened {
		at = entry.Happened()
	}
	row := Row{
		Seq: entry.Seq, Clock: at.Local().Format(time.TimeOnly), Type: domain.OneLine(entry.Type), Tone: entry.Tone(),
		Summary: append(Line{Plain.of(InLocalZone(entry.Summary()))}, otherTime(entry, at)...), Quote: lines(Quoted, entry.Quote()), Links: links(entry),
	}
	if id := entry.Begins(); id != "" {
		row.Summary = append(row.Summary, Plain.of("  "), Faint.of("("+id+")").showing(id))
	}
	// An event that another process adds to the session names no agent.
	if entry.Agent == "" && entry.Session == t.session {
		entry.Agent = t.agent
	}
	t.session, t.agent = entry.Session, entry.Agent
	if heading := headingOf(entry, at); !slices.Equal(heading, t.heading) {
		row.Heading, t.heading = heading, heading
	}
	return row
}

// Action returns the row of the next action.
func (t *Timeline) Action(a answer.Action) Row {
	row := t.Row(a.Last)
	row.Type, row.Tone, row.Summary, row.Quote = a.Kind, a.Tone, Line{Plain.of(InLocalZone(a.Text))}, nil
	if a.Standing != "" {
		row.Summary = append(row.Summary, Plain.of("  "), Faint.of("· "+a.Standing))
	}
	return row
}

func headingOf(entry projections.Entry, at time.Time) Line {
	line := Line{Strong.of(at.Local().Format("Mon 2 Jan 2006"))}
	for _, place := range []string{entry.Origin, entry.Repo} {
		if place != "" {
			line = append(line, Strong.of("  "+place))
		}
	}
	if entry.Agent != "" {
		line = append(line, Plain.of("  "), Faint.of(entry.Agent))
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
	case journal.Stepped:
		return Line{{Text: "details", Show: event.Step}}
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
