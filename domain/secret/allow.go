package secret

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// The files in which a repository tells gitleaks what is no secret.
const (
	ConfigFile = ".gitleaks.toml"
	IgnoreFile = ".gitleaksignore"
)

// AllowList is what a repository declares to be no secret. The zero value
// allows nothing.
type AllowList struct {
	allowances []*allowance
	disabled   []string
	// lines holds "path:line" for each fingerprint that is ignored.
	lines map[string]bool
}

// ParseAllowList reads the texts of ConfigFile and IgnoreFile. After an error
// the list has the second alone.
func ParseAllowList(configText, ignoreText string) (AllowList, error) {
	list := AllowList{lines: ignoredLines(ignoreText)}
	var c config
	if err := toml.Unmarshal([]byte(strings.TrimPrefix(configText, "\ufeff")), &c); err != nil {
		return list, err
	}
	allowances := c.all()
	for _, r := range c.Rules {
		for _, a := range r.all() {
			a.TargetRules, allowances = []string{r.ID}, append(allowances, a)
		}
	}
	for _, a := range allowances {
		if err := a.compile(); err != nil {
			return list, err
		}
	}
	list.allowances, list.disabled = allowances, c.Extend.DisabledRules
	return list, nil
}

// ignoredLines reads fingerprints of the form path:rule:line. One that also
// names a commit says nothing of a line that is being added.
func ignoredLines(text string) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if parts := strings.Split(strings.TrimSpace(line), ":"); len(parts) == 3 {
			lines[strings.ReplaceAll(parts[0], `\`, "/")+":"+parts[2]] = true
		}
	}
	return lines
}

func (l AllowList) allows(s *scan, f finding, line int) bool {
	lines := s.text[lineAround(s.text, f.start).start:lineAround(s.text, f.end).end]
	return strings.Contains(lines, "gitleaks:allow") || l.lines[fmt.Sprintf("%s:%d", s.path, line)] || slices.Contains(l.disabled, f.rule) ||
		slices.ContainsFunc(l.allowances, func(a *allowance) bool { return a.allows(s, f) })
}

// allowsFile reports whether there is no need to read a file at all.
func (l AllowList) allowsFile(path string) bool {
	return slices.ContainsFunc(slices.Concat(l.allowances, builtIn().all()), func(a *allowance) bool { return a.allows(&scan{path: path}, finding{}) })
}

// allowance is one of gitleaks' allow-lists.
type allowance struct {
	Condition, RegexTarget                          string
	Paths, Regexes, StopWords, Commits, TargetRules []string

	once           sync.Once
	paths, regexes []*regexp.Regexp
	err            error
}

func (a *allowance) compile() error {
	all := func(patterns []string) (compiled []*regexp.Regexp) {
		for _, pattern := range patterns {
			p, err := regexp.Compile(pattern)
			compiled, a.err = append(compiled, p), errors.Join(a.err, err)
		}
		return compiled
	}
	a.once.Do(func() { a.paths, a.regexes = all(a.Paths), all(a.Regexes) })
	return a.err
}

func (a *allowance) allows(s *scan, f finding) bool {
	if len(a.TargetRules) > 0 && !slices.Contains(a.TargetRules, f.rule) || a.compile() != nil {
		return false
	}
	secret := strings.ToLower(f.in(s.text))
	var results []bool
	check := func(entries []string, holds bool) {
		if len(entries) > 0 {
			results = append(results, holds)
		}
	}
	check(a.Commits, false)
	check(a.Paths, anyMatches(a.paths, s.path))
	check(a.Regexes, anyMatches(a.regexes, a.target(s.text, f).in(s.text)))
	check(a.StopWords, slices.ContainsFunc(a.StopWords, func(word string) bool { return strings.Contains(secret, strings.ToLower(word)) }))
	needsAll := strings.EqualFold(a.Condition, "and") || a.Condition == "&&"
	return slices.Contains(results, true) && (!needsAll || !slices.Contains(results, false))
}

func (a *allowance) target(text string, f finding) span {
	switch a.RegexTarget {
	case "match":
		return f.match
	case "line":
		return lineAround(text, f.start)
	}
	return f.span
}
