package cli

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"docket/projections"
)

// timeline prints a line for each event, under a heading for each stretch of
// one day, place and session, and returns how many there were. If quote is not
// nil, what it returns is printed below its event.
func (p *printer) timeline(entries iter.Seq2[projections.Entry, error], quote func(projections.Entry) string) (count int, err error) {
	var heading []string
	for entry, err := range entries {
		if err != nil {
			return count, err
		}
		if next := p.heading(entry); !slices.Equal(next, heading) {
			heading = next
			if count > 0 {
				p.line()
			}
			p.line(heading...)
		}
		p.event(entry.Decoded())
		if quote != nil {
			p.block(strings.Repeat(" ", 40)+"│ ", plain, quote(entry))
		}
		count++
	}
	return count, nil
}

// story prints events in full.
func (p *printer) story(entries []projections.Entry) error {
	p.line()
	_, err := p.timeline(projections.Each(entries), projections.Entry.Quote)
	return err
}

func (p *printer) event(entry projections.Entry) {
	tone := map[projections.Tone]style{"": cyan, projections.Asking: yellow, projections.Good: green, projections.Trouble: red}[entry.Tone()]
	parts := []string{
		p.paint(faint, fmt.Sprintf("%5d  %s", entry.Seq, entry.Time.Local().Format(time.TimeOnly))),
		p.paint(tone, fmt.Sprintf("%-21s", entry.Type)), entry.Summary(),
	}
	if id := entry.Begins(); id != "" {
		parts = append(parts, p.paint(faint, "("+id+")"))
	}
	p.line(parts...)
}

func (p *printer) heading(entry projections.Entry) []string {
	parts := []string{p.paint(bold, entry.Time.Local().Format("Mon 2 Jan 2006"))}
	if entry.Origin != "" {
		parts = append(parts, p.paint(cyan, entry.Origin))
	}
	if entry.Repo != "" {
		parts = append(parts, p.paint(bold, entry.Repo))
	}
	if entry.Session != "" {
		parts = append(parts, p.paint(faint, "session "+entry.Session))
	}
	return parts
}
