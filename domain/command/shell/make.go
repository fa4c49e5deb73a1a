package shell

import (
	"slices"
	"strings"

	"docket/domain/command/argv"
)

type makeRule struct{ needs, recipe []string }

// make follows the recipes of a makefile that the text supplies.
func (w *walker) make(args []string, stdin string) string {
	a := argv.Spec("f|file|makefile= n|just-print|dry-run C|directory= j|jobs?").Parse(args)
	files := a.Values("makefile")
	if len(files) == 0 {
		files = []string{"Makefile", "makefile"}
	}
	rules, first := readMakefile(w.concatenate(files, stdin))
	goals := slices.DeleteFunc(a.Words(), func(word string) bool { return strings.Contains(word, "=") })
	if len(goals) == 0 {
		goals = []string{first}
	}
	for i := 0; i < len(goals) && !a.Has("dry-run"); i++ {
		if rule := rules[goals[i]]; rule != nil && w.spend(size(rule.needs)) {
			delete(rules, goals[i])
			goals = append(goals, rule.needs...)
			for _, line := range rule.recipe {
				w.child(strings.TrimLeft(line, "\t @-+"), nil, argv.Unknown())
			}
		}
	}
	return argv.Unknown()
}

// readMakefile returns the rules by target, and the default target.
func readMakefile(text string) (rules map[string]*makeRule, first string) {
	rules = map[string]*makeRule{}
	rule := &makeRule{}
	for _, line := range lines(text) {
		if line[0] == '\t' {
			rule.recipe = append(rule.recipe, line)
		} else if targets, rest, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(rest, "=") {
			needs, command, _ := strings.Cut(rest, ";")
			rule = &makeRule{needs: strings.Fields(needs), recipe: []string{command}}
			for target := range strings.FieldsSeq(targets) {
				rules[target] = rule
				if first == "" && target[0] != '.' {
					first = target
				}
			}
		}
	}
	return rules, first
}
