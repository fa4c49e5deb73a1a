package mcp

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/command/argv"
)

// Both agents cut off what does not fit, so text is laid out for a screen of 80 by 24.
const (
	// mostLines is how much of a question is shown.
	mostLines = 60
	// Claude Code shows four lines of a message, and one of each field's value and description.
	messageLines, messageWidth, fieldWidth = 4, 72, 60
	// Codex shows as many as fit above the options.
	pageLines = 12
)

// answerField sorts after the fields that only show text, which is their order on the screen.
const answerField = "decision"

// form is one elicitation.
type form struct {
	message []string
	// more is shown in fields, which scroll.
	more []string
	// draft is the text that an answer starts as.
	draft string
}

// linesOf returns a question's text, and whether that is all of it.
func linesOf(q agent.Question) (lines []string, whole bool) {
	text := q.Title
	if q.Irreversible {
		text = "CANNOT BE UNDONE. " + text
	}
	for _, warning := range q.Warnings {
		text += "\n⚠ " + domain.OneLine(warning)
	}
	lines = strings.FieldsFunc(strings.ReplaceAll(domain.Visible(text+"\n"+q.Detail), "\t", "    "), func(r rune) bool { return r == '\n' })
	if narrow := wrap(lines, fieldWidth); len(narrow) > mostLines {
		return append(narrow[:mostLines-1], fmt.Sprintf("⚠ %d more lines are not shown.", len(narrow)-mostLines+1)), false
	}
	return lines, true
}

func inFields(lines []string) []form {
	if short := wrap(lines, messageWidth); len(short) <= messageLines {
		return []form{{message: isolated(short)}}
	}
	lines = isolated(wrap(lines, fieldWidth))
	return []form{{message: lines[:messageLines], more: lines[messageLines:]}}
}

func inPages(lines []string) (forms []form) {
	for page := range slices.Chunk(isolated(wrap(lines, messageWidth)), pageLines) {
		forms = append(forms, form{message: page})
	}
	if len(forms) == 0 {
		return []form{{}}
	}
	return forms
}

// schema asks for one of the labels or, without any, for text.
func (f form) schema(labels []string) map[string]any {
	type object = map[string]any
	answer := object{"type": "string", "title": "Answer"}
	schema := object{"type": "object"}
	if labels != nil {
		answer["enum"], schema["required"] = labels, []string{answerField}
	} else if f.draft != "" {
		answer["default"] = f.draft
	}
	fields := object{answerField: answer}
	for i := 0; i < len(f.more); i += 2 {
		fields[fmt.Sprintf("continued%02d", i)] = object{"type": "string", "title": "More", "default": f.more[i], "description": argv.At(f.more, i+1)}
	}
	schema["properties"] = fields
	return schema
}

func isolated(lines []string) []string {
	for i, line := range lines {
		lines[i] = domain.Isolate(line)
	}
	return lines
}

// wrap breaks lines at spaces where it can. What continues a line is indented.
func wrap(lines []string, columns int) (wrapped []string) {
	for _, line := range lines {
		for indent := ""; line != ""; indent = "  " {
			end := fitting(line, columns-len(indent))
			wrapped, line = append(wrapped, indent+line[:end]), strings.TrimPrefix(line[end:], " ")
		}
	}
	return wrapped
}

// fitting returns how many bytes of a line go into the columns.
func fitting(line string, columns int) int {
	for at, r := range line {
		columns--
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns--
		}
		if columns >= 0 {
			continue
		} else if space := strings.LastIndexByte(line[:at+1], ' '); space > at/2 {
			return space
		}
		return at
	}
	return len(line)
}
