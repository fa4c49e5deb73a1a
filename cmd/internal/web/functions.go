package web

import (
	"bytes"
	"encoding/json"
	"html/template"
	"strings"
	"time"

	"docket/domain"
	"docket/projections"
	"docket/projections/view"
)

// functions are what the templates call. html/template keeps markup inert; line
// and text do the same for control characters and bidirectional marks.
func functions() template.FuncMap {
	return template.FuncMap{
		"line":      domain.OneLine,
		"text":      func(text string) string { return domain.Visible(strings.ReplaceAll(text, "\r\n", "\n")) },
		"short":     domain.ShortID,
		"clock":     clock,
		"json":      indented,
		"stretches": stretches,
		"families":  projections.Families,
	}
}

func clock(t time.Time) string { return t.Local().Format(time.TimeOnly) }

func indented(data json.RawMessage) (string, error) {
	var text bytes.Buffer
	err := json.Indent(&text, data, "", "  ")
	return text.String(), err
}

// stretches groups a timeline's rows. The first of each group has the heading.
func stretches(entries []projections.Entry) (all [][]view.Row) {
	var timeline view.Timeline
	for _, entry := range entries {
		row := timeline.Row(entry)
		if row.Heading != nil {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], row)
	}
	return all
}
