// Package secret finds credentials in text.
package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/domain"
)

const redacted = "[redacted]"

// shape is a well-known form of credential. Its pattern's first group is
// context that stays.
type shape struct {
	// clues are text of which every match contains one. They spare most
	// events the patterns.
	clues   []string
	pattern func() *regexp.Regexp
	after   string
}

func newShape(pattern, after string, clues ...string) shape {
	return shape{clues, lazyPattern(pattern), after}
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var shapes = []shape{
	newShape(`(?i)(https?://)[^\s/?#"'<>]+@`, "@", "://"),
	newShape(`(://[^\s/:@]*:)[^\s/?#"'<>]+@`, "@", "://"),
	newShape(`()(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})`, "", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_"),
	newShape(`()gl(?:pat|oas|dt|rt|cbt|ptt)-[\w.-]{19,}\w`, "", "glpat-", "gloas-", "gldt-", "glrt-", "glcbt-", "glptt-"),
	newShape(`()(?:xox[abeprs]-[\w-]{10,}|npm_[A-Za-z0-9]{36}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{35})`, "", "xox", "npm_", "AKIA", "ASIA", "AIza"),
	newShape(`(^|[^\w-])sk-(?:(?:ant|proj)-[\w-]{20,}|[A-Za-z0-9]{32,})`, "", "sk-"),
	newShape(`()eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+`, "", "eyJ"),
	newShape(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`, "", "PRIVATE KEY"),
	newShape(`(?i)((?:authorization: *(?:bearer|token|basic)|private-token:) *)[\w.~+/=-]{16,}`, "", "ization:", "IZATION:", "oken:", "OKEN:"),
	newShape(`((?:TOKEN|SECRET|PASSWORD|API_KEY|_token)=["']?)[\w.~+/-]{8,}`, "", "TOKEN=", "SECRET=", "PASSWORD=", "API_KEY=", "_token="),
}

// Detector removes credentials from text: the user information in URLs, the
// values of secret environment variables, and well-known token shapes.
type Detector struct {
	mu      sync.RWMutex
	secrets []string
}

// New learns the secrets among the given NAME=value pairs.
func New(environ []string) *Detector {
	r := &Detector{}
	for _, pair := range environ {
		if name, value, _ := strings.Cut(pair, "="); holdsSecret(strings.ToUpper(name), value) {
			r.Learn(value)
		}
	}
	return r
}

// holdsSecret passes over file names, and passwords such as "postgres" that
// are ordinary words wherever else they appear.
func holdsSecret(name, value string) bool {
	named := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	if strings.HasPrefix(value, "/") && named("FILE", "PATH", "DIR") || named("ISSUE_KEY", "PROJECT_KEY", "TICKET_KEY") {
		return false
	}
	return strings.HasSuffix(name, "TOKEN") ||
		named("TOKEN", "SECRET", "PASSWORD", "PASSWD", "_KEY", "APIKEY") && (len(value) >= 16 || strings.ContainsAny(value, "0123456789"))
}

// Learn adds a secret, unless it is too short to tell from other text.
func (r *Detector) Learn(secret string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	secret = strings.TrimSpace(secret)
	if len(secret) < 8 || slices.Contains(r.secrets, secret) {
		return
	}
	r.secrets = append(r.secrets, secret)
	// Longest first, in case one secret contains another.
	slices.SortFunc(r.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

// Redact returns text without credentials.
func (r *Detector) Redact(text string) string {
	r.mu.RLock()
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	r.mu.RUnlock()
	for _, s := range shapes {
		if slices.ContainsFunc(s.clues, func(clue string) bool { return strings.Contains(text, clue) }) {
			text = s.pattern().ReplaceAllString(text, "${1}"+redacted+s.after)
		}
	}
	return text
}

// RedactEvent returns the event without credentials in its free text.
func (r *Detector) RedactEvent(event domain.Event) domain.Event {
	return domain.Rewrite(event, func(text string, mark domain.Mark) string {
		if mark == domain.Name {
			return text
		}
		return r.Redact(text)
	})
}
