package view

import (
	"strings"

	"docket/domain"
)

// Paint draws a span in a medium of text.
type Paint func(Span) string

// Unpainted draws a span with no sign of its style.
func Unpainted(s Span) string { return s.Text }

// Text draws the line.
func (l Line) Text(paint Paint) string {
	var text strings.Builder
	for _, span := range l {
		if span.Style == Quoted {
			text.WriteString("│ ")
		}
		text.WriteString(paint(span))
	}
	return strings.TrimRight(text.String(), " ")
}

// Text draws the document for a terminal.
func (d Document) Text(paint Paint) string {
	var parts []string
	for _, s := range d {
		parts = append(parts, strings.Trim(s.heading(paint)+"\n"+s.body("  ", paint), "\n"))
	}
	return strings.Join(parts, "\n\n")
}

// Markdown draws the document for a chat. Text that Docket did not write goes
// only into code spans and fences, where it cannot pass for anything else.
func (d Document) Markdown() string {
	var parts []string
	for _, s := range d {
		text := s.heading(markUp)
		if len(s.Blocks) > 0 {
			text += "\n" + s.fenced()
		}
		parts = append(parts, strings.TrimSpace(text))
	}
	return strings.Join(parts, "\n\n")
}

func (s Section) fenced() string {
	fenced := domain.Fence(s.body("", Unpainted))
	if s.Diff {
		return strings.Replace(fenced, "\n", "diff\n", 1)
	}
	return fenced
}

func markUp(s Span) string {
	switch s.Style {
	case Code:
		return domain.Code(s.Text)
	case Strong, Asking, Good, Trouble:
		return "**" + s.Text + "**"
	case Plain, Faint, Quoted:
	}
	return s.Text
}

func (s Section) heading(paint Paint) string {
	return strings.TrimSpace(s.Title.Text(paint) + "  " + s.Note.Text(paint))
}

func (s Section) body(margin string, paint Paint) string {
	var lines []string
	for i, block := range s.Blocks {
		if i > 0 {
			lines = append(lines, "")
		}
		for _, line := range block {
			lines = append(lines, margin+line.Text(paint))
		}
	}
	return strings.Join(lines, "\n")
}
