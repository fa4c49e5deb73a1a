package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
)

type makeRule struct{ needs, recipe []string }

// make follows the recipes of a makefile.
func (w *walker) make(args []string, stdin string) string {
	a := argv.Spec("f|file|makefile= n|just-print|dry-run C|directory= j|jobs?").Parse(args)
	files := a.Values("makefile")
	if len(files) == 0 {
		files = []string{"Makefile", "makefile"}
	}
	if a.Has("directory") {
		w.set("PWD", argv.Join(w.dir(), a.Value("directory")))
	}
	var text strings.Builder
	for _, file := range files {
		text.WriteString(w.source(file, stdin) + "\n")
	}
	rules, first := readMakefile(text.String())
	variables := makeVariables(text.String())
	goals := slices.DeleteFunc(a.Words(), func(word string) bool { return strings.Contains(word, "=") })
	if len(goals) == 0 {
		goals = []string{first}
	}
	for i := 0; i < len(goals) && !a.Has("dry-run"); i++ {
		if rule := rules[goals[i]]; rule != nil && w.spend(size(rule.needs)) {
			delete(rules, goals[i])
			goals = append(goals, rule.needs...)
			for _, line := range rule.recipe {
				w.child(strings.TrimLeft(variables.Replace(line), "\t @-+"), nil, argv.Unknown())
			}
		}
	}
	return argv.Unknown()
}

// makeVariables fills in those that a makefile gives a short value, and makes $$ the shell's $.
func makeVariables(text string) *strings.Replacer {
	const most, longest = 256, 256
	pairs := []string{"$$", "$"}
	for _, line := range lines(text) {
		name, value, assigns := strings.Cut(line, "=")
		name = strings.TrimRight(name, " :?")
		if assigns && syntax.ValidName(name) && len(value) <= longest && len(pairs) < 4*most {
			pairs = append(pairs, "$("+name+")", strings.TrimSpace(value), "${"+name+"}", strings.TrimSpace(value))
		}
	}
	return strings.NewReplacer(pairs...)
}

// readMakefile returns the rules by target, and the default target.
func readMakefile(text string) (rules map[string]*makeRule, first string) {
	rules = map[string]*makeRule{}
	rule := &makeRule{}
	for _, line := range lines(strings.ReplaceAll(text, "\\\n", " ")) {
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
