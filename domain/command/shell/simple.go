package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
)

// Simple returns every command of a text in which the shell itself does no harm: it
// defines nothing, evaluates no text, starts no job, sends output to no file and sets
// only inert variables. A word that the shell may replace by others is unknown.
func Simple(text string) (commands [][]string, ok bool) {
	if len(text) > MaxSize {
		return nil, false
	}
	file, err := parse(text, syntax.LangBash)
	if err != nil {
		return nil, false
	}
	w := &walker{budget: maxWork}
	ok = true
	syntax.Walk(file, func(node syntax.Node) bool {
		ok = ok && isSimple(node)
		return ok
	})
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); ok && isCall && len(call.Args) > 0 {
			commands = append(commands, w.plainWords(call.Args))
		}
		return ok
	})
	return commands, ok && w.err == nil
}

func isSimple(node syntax.Node) bool {
	switch n := node.(type) {
	case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.CallExpr,
		*syntax.IfClause, *syntax.ForClause, *syntax.WhileClause, *syntax.CaseClause, *syntax.CaseItem, *syntax.TimeClause,
		*syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted, *syntax.CmdSubst:
		return true
	case *syntax.Stmt:
		return !n.Background && !n.Coprocess
	case *syntax.WordIter:
		return IsInert(n.Name.Value, argv.Unknown())
	case *syntax.Assign:
		return n.Index == nil && n.Array == nil && IsInert(n.Name.Value, assigned(n))
	case *syntax.ParamExp:
		return n.Index == nil && n.Slice == nil && !n.Excl && (n.Exp == nil || argv.In(n.Exp.Op.String(), "# ## % %% - :-"))
	case *syntax.Redirect:
		reads := n.Op == syntax.RdrIn || n.Op == syntax.Hdoc || n.Op == syntax.DashHdoc || n.Op == syntax.WordHdoc
		return reads || n.Word.Lit() == "/dev/null" || n.Word.Lit() != "" && namesDescriptor(n, n.Word.Lit())
	}
	return false
}

func assigned(a *syntax.Assign) string {
	if a.Value == nil {
		return ""
	}
	return cmp.Or(a.Value.Lit(), argv.Unknown())
}

// IsInert reports whether a variable with that value cannot make a program run
// another or write a file. Those that programs obey have capitals.
func IsInert(name, value string) bool {
	switch {
	case argv.In(name, "PAGER GIT_PAGER GH_PAGER GLAB_PAGER"):
		return value == "" || value == "cat"
	case argv.In(name, "LANG LC_ALL TZ NO_COLOR IFS"):
		return true
	}
	return name != "" && name != "path" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" // To zsh, path is PATH.
}

func (w *walker) plainWords(words []*syntax.Word) []string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = argv.Unknown()
		if !mayChange(word) {
			plain[i] = w.text(word, "")
		}
	}
	return plain
}

// mayChange reports whether a word holds a variable, a command's output, or a pattern
// that could come to be an option.
func mayChange(word *syntax.Word) (changes bool) {
	if word.Lit() == "[" {
		return false
	}
	first, _ := word.Parts[0].(*syntax.Lit)
	rooted := first != nil && !strings.ContainsAny(first.Value[:1], `-*?[{\`)
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok && !rooted && strings.ContainsAny(lit.Value, "*?[{") {
			return true
		}
	}
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst:
			changes = true
		}
		return !changes
	})
	return changes
}
