package secret

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// config is the part of gitleaks' configuration that bears on finding secrets.
// Its own reader compiles every rule at once, and panics at a bad pattern.
type config struct {
	Extend struct{ DisabledRules []string }
	Rules  []gitleaksRule
	exceptions
}

type gitleaksRule struct {
	ID, Regex, Path string
	SecretGroup     int
	Entropy         float64
	Keywords        []string
	exceptions
}

// exceptions holds allow-lists under their old name and their new one.
type exceptions struct {
	Allowlist  *allowance
	Allowlists []*allowance
}

func (e exceptions) all() []*allowance {
	if e.Allowlist == nil {
		return e.Allowlists
	}
	return append(slices.Clip(e.Allowlists), e.Allowlist)
}

var builtIn = sync.OnceValue(func() (c config) {
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &c); err != nil {
		panic(err) // The text is a constant.
	}
	return c
})

func gitleaksRules() (all []rule) {
	for _, r := range builtIn().Rules {
		// Its rule for private keys also takes code that merely names both ends of one.
		if r.Regex != "" && r.ID != privateKey {
			all = append(all, r.rule())
		}
	}
	return all
}

func (r gitleaksRule) generic() bool { return r.ID == "generic-api-key" }

func (r gitleaksRule) rule() rule {
	pattern, paths, reach := lazy(r.Regex), lazy(r.Path), 0
	if strings.Contains(r.Regex, "(?s:") {
		reach = 1 << 10
	}
	// These keywords, such as "key" and "sk", are in most lines of code.
	common := r.generic() || slices.ContainsFunc(r.Keywords, func(k string) bool { return len(k) == 2 })
	return rule{r.Keywords, func(s *scan, at int) int {
		if r.Path != "" && !paths().MatchString(s.path) {
			return len(s.text)
		} else if common && !tokenFollows(s.text[at:]) {
			return at
		}
		return s.eachMatch(pattern(), at, reach, func(groups []int) { r.judge(s, groups) })
	}}
}

// tokenFollows reports whether ten characters of a token, with a digit among
// them, begin soon and on the same line.
func tokenFollows(text string) bool {
	const soon = 48
	run, digit := 0, false
	for i := 0; i < len(text) && i-run < soon && text[i] != '\n' && run < lineBefore; i++ {
		if c := text[i]; inName(c) || c == '+' || c == '/' || c == '=' {
			run, digit = run+1, digit || isDigit(c)
		} else {
			run, digit = 0, false
		}
		if run >= 10 && digit {
			return true
		}
	}
	return false
}

func (r gitleaksRule) judge(s *scan, groups []int) {
	f := finding{span: firstGroup(groups), rule: r.ID, match: span{groups[0], groups[1]}}
	if r.SecretGroup > 0 {
		f.span = span{max(0, groups[2*r.SecretGroup]), max(0, groups[2*r.SecretGroup+1])}
	} else if f.span == (span{}) {
		f.span = f.match
	}
	allows := func(a *allowance) bool { return a.allows(s, f) }
	if entropy(f.in(s.text)) > r.Entropy && !slices.ContainsFunc(builtIn().all(), allows) && !slices.ContainsFunc(r.all(), allows) {
		s.report(r.ID, f.span, f.match, r.grade(s.text[f.match.start:f.start], f.in(s.text)))
	}
}

var leadingName = lazy(`^[\w.-]*`)

// grade passes over what gitleaks finds by a name alone if it is words, such as
// the key of a ticket, or if the name is that of a cache's key or the like.
func (r gitleaksRule) grade(before, secret string) grade {
	switch name := leadingName().FindString(before); {
	case !r.generic() && !strings.HasPrefix(r.ID, "curl-") && !strings.ContainsAny(before, "=:"):
		return gradeShaped(secret)
	case isOpen(name), r.generic() && strings.HasSuffix(strings.ToLower(name), "id"), isReadable(secret), reference().MatchString(secret):
		return blank
	}
	return gradeShaped(secret)
}

// entropy is in bits for each byte.
func entropy(text string) (bits float64) {
	var counts [256]float64
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if share := count / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

func anyMatches(patterns []*regexp.Regexp, text string) bool {
	return text != "" && slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(text) })
}
