package cli

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"docket/projections"
	"docket/projections/view"
)

// timeline prints a line for each event, and returns how many there were.
// below prints what goes under that line.
func (p *printer) timeline(timeline view.Timeline, entries iter.Seq2[projections.Entry, error], below func(view.Row)) (count int, err error) {
	for entry, err := range entries {
		if err != nil {
			return count, err
		}
		row := timeline.Row(entry)
		if row.Heading != nil && count > 0 {
			p.line()
		}
		p.row(row, 21)
		below(row)
		count++
	}
	return count, nil
}

func (p *printer) row(row view.Row, typeWidth int) {
	if row.Heading != nil {
		p.line(row.Heading.Text(p.span))
	}
	p.line(p.paint(faint, fmt.Sprintf("%5d  %s", row.Seq, row.Clock)),
		p.paint(cmp.Or(styles[view.Style(row.Tone)], cyan), fmt.Sprintf("%-*s", typeWidth, row.Type)), row.Summary.Text(p.span))
}

// story prints events in full.
func (p *printer) story(entries []projections.Entry) error {
	p.line()
	_, err := p.timeline(view.Timeline{AsHappened: true}, projections.Each(projections.AsHappened(entries)), func(row view.Row) {
		for _, line := range row.Quote {
			p.line(strings.Repeat(" ", 40) + line.Text(p.span))
		}
	})
	return err
}

func (p *printer) document(d view.Document) { p.line(d.Text(p.span)) }

var styles = map[view.Style]style{view.Strong: bold, view.Faint: faint, view.Code: yellow, view.Asking: yellow, view.Good: green, view.Trouble: red}

func (p *printer) span(s view.Span) string { return p.paint(cmp.Or(styles[s.Style], plain), s.Text) }
