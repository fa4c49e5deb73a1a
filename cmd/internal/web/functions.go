package web

import (
	"bytes"
	"encoding/json"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"docket/cmd/internal/feature/audit"
	"docket/domain"
	"docket/domain/step"
	"docket/projections"
	"docket/projections/answer"
)

// functions are what the templates call. html/template keeps markup inert; line
// and text do the same for control characters and bidirectional marks.
func functions(now func() time.Time) template.FuncMap {
	return template.FuncMap{
		"line":      domain.OneLine,
		"text":      func(text string) string { return domain.Visible(strings.ReplaceAll(text, "\r\n", "\n")) },
		"short":     domain.ShortID,
		"clock":     clock,
		"ago":       func(t time.Time) string { return humanize.RelTime(t, now(), "ago", "from now") },
		"json":      indented,
		"minus":     func(a, b int) int { return a - b },
		"stretches": stretches,
		"made":      made,
		"sections":  answer.Sections,
		"families":  projections.Families,
		"nothing":   func() string { return audit.Empty },
	}
}

func clock(t time.Time) string { return t.Local().Format(time.TimeOnly) }

func indented(data json.RawMessage) (string, error) {
	var text bytes.Buffer
	err := json.Indent(&text, data, "", "  ")
	return text.String(), err
}

// made returns the commit that an event reports as made or pushed, if any.
func made(entry projections.Entry) string {
	finished, _ := entry.Event().(step.Finished)
	return finished.Commit
}

// stretch is consecutive events of one day, place and session.
type stretch struct {
	Day, Repo, Session string
	Events             []projections.Entry
}

func stretches(entries []projections.Entry) (all []*stretch) {
	current := &stretch{}
	for _, entry := range entries {
		if day := entry.Time.Local().Format("Mon 2 Jan 2006"); day != current.Day || entry.Repo != current.Repo || entry.Session != current.Session {
			current = &stretch{Day: day, Repo: entry.Repo, Session: entry.Session}
			all = append(all, current)
		}
		current.Events = append(current.Events, entry)
	}
	return all
}
