package secret

import (
	"slices"
	"strings"

	"docket/domain"
)

// Redact returns text without its secrets.
func (d *Detector) Redact(text string) string { return without(text, d.find(text, "")) }

// RedactCommand is Redact for text that is known to be a shell command, in
// which even a plain word after --password is a secret.
func (d *Detector) RedactCommand(command string) string {
	return d.redactAlso(command, credentialsIn(command))
}

// RedactEvent returns the event without secrets in its free text. What a
// command in it shows to be a credential goes from all of that text, which may
// quote the command word by word. Its names are left alone, and spared.
func (d *Detector) RedactEvent(event domain.Event) domain.Event {
	var values []string
	event = domain.Rewrite(event, func(text string, mark domain.Mark) string {
		switch mark {
		case domain.Name:
			d.Spare(text)
			return text
		case domain.Command:
			values = append(values, credentialsIn(text)...)
		case domain.Text:
		}
		return d.redactAlso(text, values)
	})
	if len(values) == 0 {
		return event
	}
	// Some of the text may have come before the command.
	return domain.Rewrite(event, func(text string, mark domain.Mark) string {
		if mark == domain.Name {
			return text
		}
		return without(text, locate(text, values))
	})
}

func (d *Detector) redactAlso(text string, values []string) string {
	return without(text, append(d.find(text, ""), locate(text, values)...))
}

// Spare notes names, such as branches and paths, that ForAgent must leave whole.
func (d *Detector) Spare(names ...string) {
	for _, name := range names {
		if len(d.find(name, "")) > 0 {
			d.add(&d.spared, name)
		}
	}
}

// ForAgent is Redact, except within spared names: an agent that is told of the
// branch "[redacted]-fix" cannot work on it.
func (d *Detector) ForAgent(text string) string {
	found := d.find(text, "")
	for _, name := range d.read(&d.spared) {
		for at := range occurrences(text, name) {
			found = slices.DeleteFunc(found, func(f finding) bool { return at.start <= f.start && f.end <= at.end })
		}
	}
	return without(text, found)
}

func without(text string, found []finding) string {
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, byStart)
	var b strings.Builder
	done := 0
	for i, f := range found {
		if i == 0 || f.start > done {
			b.WriteString(text[done:f.start] + Redacted)
		}
		done = max(done, f.end)
	}
	return b.String() + text[done:]
}
