package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
)

// maxChoices is how many possible values of a variable are told apart.
const maxChoices = 8

// maybe runs f, which the real shell might not: afterwards each variable that
// it changed has either value.
func (w *walker) maybe(f func() string) string {
	mark := len(w.journal)
	out := f()
	seen := map[string]bool{}
	w.spend(len(w.journal) - mark)
	for _, c := range w.journal[mark:] {
		if now := w.vars[c.name]; !seen[c.name] && !slices.Equal(c.old, now) {
			w.store(c.name, []string{w.either(c.old, now)})
		}
		seen[c.name] = true
	}
	return out
}

// either returns unknown text, and remembers the few values it stands for.
func (w *walker) either(a, b []string) string {
	unknown := w.anyOf(slices.Concat(a, b))
	choices := slices.Concat(w.choicesOf(a), w.choicesOf(b))
	if len(choices) <= maxChoices && w.spend(stepCost) {
		unknown = argv.WithClue(unknown, strconv.Itoa(len(w.choices)))
		w.choices[unknown] = choices
	}
	return unknown
}

func (w *walker) choicesOf(values []string) [][]string {
	if len(values) == 1 && argv.Opaque(values[0]) && w.choices[values[0]] != nil {
		return w.choices[values[0]]
	}
	return [][]string{values}
}

// anyOf stands for one of the values.
func (w *walker) anyOf(values []string) string {
	if slices.ContainsFunc(values, func(v string) bool { return strings.HasPrefix(v, "-") }) {
		values = append(slices.Clip(values), argv.Unknown(argv.Option))
	}
	return w.derived(values...)
}

// eachChoice runs a command once for each value that its variables may have.
func (w *walker) eachChoice(c *syntax.CallExpr, stdin string) string {
	name := ""
	for i := 0; i < len(c.Args) && name == "" && w.work < maxWork/64; i++ {
		name = w.undecided(c.Args[i].Parts)
	}
	if name == "" {
		return w.simple(c, stdin)
	}
	var outputs []string
	after := w.vars[name]
	for _, values := range w.choicesOf(after) {
		if values == nil { // It was not set.
			values = []string{}
		}
		w.store(name, values)
		outputs = append(outputs, w.maybe(func() string { return w.nested(func() string { return w.eachChoice(c, stdin) }) }))
		if !slices.Equal(w.vars[name], values) {
			after = []string{w.either(after, w.vars[name])}
		}
	}
	w.store(name, after)
	return w.alternative(strings.Join(outputs, ""))
}

// undecided returns the first variable in the word that has several values.
func (w *walker) undecided(parts []syntax.WordPart) string {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.DblQuoted:
			if name := w.undecided(p.Parts); name != "" {
				return name
			}
		case *syntax.ParamExp:
			if p.Param != nil && len(w.choicesOf(w.vars[p.Param.Value])) > 1 {
				return p.Param.Value
			}
		}
	}
	return ""
}
