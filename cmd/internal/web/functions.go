package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"html/template"
	"os"
	"strings"
	"time"
	"unicode"

	"docket/domain"
	"docket/projections/view"
)

// functions are what the templates call. html/template keeps markup inert. These do the
// same for control characters and direction overrides; only plain may go into an attribute.
func functions() template.FuncMap {
	return template.FuncMap{
		"plain":    domain.OneLine,
		"line":     func(text string) template.HTML { return isolated(domain.OneLine(text)) },
		"text":     func(text string) template.HTML { return isolated(visible(text)) },
		"words":    func(text string) template.HTML { return words(domain.OneLine(text)) },
		"prose":    prose,
		"local":    view.InLocalZone,
		"moment":   view.Moment,
		"day":      func(t time.Time) string { return t.Local().Format("Mon 2 Jan 2006") },
		"clock":    func(t time.Time) string { return t.Local().Format(time.TimeOnly) },
		"short":    domain.ShortID,
		"count":    domain.Count,
		"json":     indented,
		"timeline": timelineOf,
	}
}

func visible(text string) string { return domain.Visible(strings.ReplaceAll(text, "\r\n", "\n")) }

// isolated escapes text for HTML, and keeps its right-to-left passages from moving what is around them.
func isolated(text string) template.HTML {
	var html strings.Builder
	for piece, rightToLeft := range domain.Passages(text) {
		piece = template.HTMLEscapeString(piece)
		if rightToLeft {
			piece = `<bdi dir="rtl">` + piece + "</bdi>"
		}
		html.WriteString(piece)
	}
	return template.HTML(html.String()) //nolint:gosec // Every piece is escaped.
}

// words is isolated for a line that is all somebody's own, and so goes by its first letter.
func words(line string) template.HTML {
	for opening := range domain.Passages(line) {
		if len(opening) < len(line) && !strings.ContainsFunc(opening, unicode.IsLetter) {
			return template.HTML(`<bdi dir="rtl">` + template.HTMLEscapeString(line) + "</bdi>") //nolint:gosec // It is escaped.
		}
		break
	}
	return isolated(line)
}

func prose(text string) (lines []template.HTML) {
	for line := range strings.Lines(visible(text)) {
		lines = append(lines, words(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

func indented(data json.RawMessage) (string, error) {
	var text bytes.Buffer
	err := json.Indent(&text, data, "", "  ")
	return text.String(), err
}

// zoneAt names the zone of every time on the page, such as "Asia/Tehran (now UTC+03:30)".
func zoneAt(now time.Time) string {
	link, _ := os.Readlink("/etc/localtime") // Not every system names its zone so.
	name := time.Local.String()
	if name == "Local" {
		name = link
	}
	if _, below, found := strings.Cut(name, "zoneinfo/"); found {
		name = below
	}
	abbreviation, offset := now.Local().Zone()
	if offset == 0 && abbreviation == "UTC" {
		return abbreviation
	}
	return cmp.Or(name, abbreviation) + now.Local().Format(" (now UTC-07:00)")
}
