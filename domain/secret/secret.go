// Package secret finds credentials by their content. The log, proposals, the
// PR flow and everything that Docket gives a model share this one detector.
//
// It knows a secret in four ways: by its value, from the environment or a
// login; by gitleaks' rules and a few looser shapes; by the name that it is
// assigned to; and by its place in a command. No rule is loaded before the
// first text, nor compiled before one of its keywords turns up.
package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Redacted stands in the place of a secret.
const Redacted = "[redacted]"

// Detector finds secrets. It is safe for concurrent use.
type Detector struct {
	mu sync.RWMutex
	// known are the values of secrets, and spared the names that hold a secret.
	known, spared []string
}

// New returns a detector that also knows the secrets among the NAME=value pairs.
func New(environ []string) *Detector {
	d := &Detector{}
	for _, pair := range environ {
		if name, value, _ := strings.Cut(pair, "="); holdsSecret(name, value) {
			d.Learn(value)
		}
	}
	return d
}

// Learn adds a secret, unless it is too short to tell from other text.
func (d *Detector) Learn(secret string) {
	secret = strings.TrimSpace(secret)
	if len(secret) >= shortest {
		d.add(&d.known, secret)
	}
}

func (d *Detector) add(list *[]string, value string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
}

func (d *Detector) read(list *[]string) []string {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return *list // Lists only grow, so what this covers never changes.
}

// span is a part of a text, in bytes.
type span struct{ start, end int }

func (s span) in(text string) string { return text[s.start:s.end] }

func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }

// finding is a secret in a text.
type finding struct {
	span
	// rule is the id of gitleaks' rule, or one of Docket's own.
	rule string
	// match is the secret with the context by which it was found.
	match span
	// doubtful marks what is more likely a default or a sample. It is worth
	// redacting, which costs nothing, but not worth flagging a file for.
	doubtful bool
}

// scan is the search of one text.
type scan struct {
	text string
	// path is that of the file which holds the text, if one does.
	path  string
	found []finding
	// parsed counts the bytes that were read as commands.
	parsed int
}

func (s *scan) report(rule string, secret, match span, g grade) {
	if g > blank && secret.start < secret.end {
		s.found = append(s.found, finding{secret, rule, match, g < genuine})
	}
}

// find returns the secrets in a text, in order. They may overlap.
func (d *Detector) find(text, path string) []finding {
	if len(text) < shortest {
		return nil
	}
	s := &scan{text: text, path: path}
	for _, value := range d.read(&d.known) {
		for at := range occurrences(text, value) {
			s.report("known-value", at, at, gradeKnown(value))
		}
	}
	rules().apply(s)
	slices.SortFunc(s.found, byStart)
	return s.found
}

func byStart(a, b finding) int { return cmp.Compare(a.start, b.start) }
