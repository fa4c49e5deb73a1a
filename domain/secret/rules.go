package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// rule is one way of finding secrets.
type rule struct {
	// keywords are text, in any case, of which every secret has one nearby.
	keywords []string
	// examine reports the secrets around a keyword's offset, and returns the
	// offset before which the rule's keywords need no second look.
	examine func(s *scan, at int) (next int)
}

var rules = sync.OnceValue(func() *index {
	return newIndex(slices.Concat(gitleaksRules(), shapes(), []rule{assignments(), commands()}))
})

// index finds the keywords of all rules in one pass, which spares nearly all
// text every regular expression.
type index struct {
	rules []rule
	// buckets is found through slots, by the first three letters of a keyword.
	slots   [1 << 15]uint16
	buckets [][]keyword
}

type keyword struct {
	text string
	rule int
}

// slot keeps five bits of each character, which leaves out its case.
func slot(a, b, c byte) int { return int(a&31)<<10 | int(b&31)<<5 | int(c&31) }

func newIndex(rules []rule) *index {
	x := &index{rules: rules, buckets: [][]keyword{nil}}
	for i, r := range rules {
		for _, text := range r.keywords {
			for third := range byte(32) {
				if len(text) == 2 || text[2]&31 == third {
					x.add(slot(text[0], text[1], third), keyword{text, i})
				}
			}
		}
	}
	return x
}

func (x *index) add(slot int, k keyword) {
	if x.slots[slot] == 0 {
		x.slots[slot], x.buckets = uint16(len(x.buckets)), append(x.buckets, nil)
	}
	x.buckets[x.slots[slot]] = append(x.buckets[x.slots[slot]], k)
}

func (x *index) apply(s *scan) {
	next, text := map[int]int{}, s.text
	for at := 0; at+2 < len(text); at++ {
		bucket := x.slots[slot(text[at], text[at+1], text[at+2])]
		if bucket == 0 {
			continue
		}
		for _, k := range x.buckets[bucket] {
			if strings.EqualFold(text[at:min(len(text), at+len(k.text))], k.text) && at >= next[k.rule] {
				next[k.rule] = x.rules[k.rule].examine(s, at)
			}
		}
	}
}

// eachMatch visits what a pattern matches around a keyword: within reach bytes
// or, without a reach, on its line and the next. It returns what examine does.
func (s *scan) eachMatch(pattern *regexp.Regexp, at, reach int, visit func(groups []int)) (next int) {
	line := lineAround(s.text, at)
	window := span{line.start, lineAround(s.text, min(len(s.text), line.end+1)).end}
	next = min(line.end, at+lineAfter)
	if reach > 0 {
		window, next = span{max(0, at-reach), min(len(s.text), at+2*reach)}, at+reach
	}
	for _, groups := range pattern.FindAllStringSubmatchIndex(window.in(s.text), -1) {
		for i := range groups {
			if groups[i] >= 0 {
				groups[i] += window.start
			}
		}
		visit(groups)
	}
	return next
}
