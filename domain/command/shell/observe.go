package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
)

// Observer is told more than Start.Visit is.
type Observer interface {
	// Run sees each program, also one that only runs another or carries text. If
	// it knows what the program prints, that is used and the program not visited.
	Run(Call) (output string, known bool)
	// Redirect sees each file that output is sent to.
	Redirect(dir, file string)
}

// Trace is an Observer of the programs alone.
type Trace func(args []string, stdin string)

// Run implements Observer.
func (t Trace) Run(call Call) (string, bool) {
	t(call.Args, call.Stdin)
	return "", false
}

// Redirect implements Observer.
func (Trace) Redirect(_, _ string) {}

func (w *walker) observe(args []string, stdin string) (output string, known bool) {
	if w.observer == nil {
		return "", false
	}
	return w.observer.Run(Call{Args: args, Dir: w.dir(), Stdin: stdin, Guessed: w.vars[guessing] != nil, w: w})
}

func (w *walker) observeOutput(r *syntax.Redirect, target string) {
	if w.observer != nil && !namesDescriptor(r, target) {
		w.observer.Redirect(w.dir(), target)
	}
}

// namesDescriptor tells 2>&1 from >&file.
func namesDescriptor(r *syntax.Redirect, target string) bool {
	return r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == ""
}

// Simple returns the commands of a text that is nothing but a list or a pipeline
// of them: it assigns, defines and substitutes nothing, starts no job and sends
// output to no file. A word that the shell may replace by others is unknown.
func Simple(text string) (commands [][]string, ok bool) {
	if len(text) > MaxSize {
		return nil, false
	}
	file, err := parse(text, syntax.LangBash)
	if err != nil {
		return nil, false
	}
	w := &walker{}
	ok = true
	syntax.Walk(file, func(node syntax.Node) bool {
		ok = ok && isSimple(node)
		return ok
	})
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); ok && isCall {
			commands = append(commands, w.plainWords(call.Args))
		}
		return ok
	})
	return commands, ok && w.err == nil
}

func isSimple(node syntax.Node) bool {
	switch n := node.(type) {
	case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.CallExpr,
		*syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		return true
	case *syntax.Stmt:
		return !n.Background && !n.Coprocess
	case *syntax.ParamExp:
		return n.Short && n.Index == nil
	case *syntax.Redirect:
		reads := n.Op == syntax.RdrIn || n.Op == syntax.Hdoc || n.Op == syntax.DashHdoc || n.Op == syntax.WordHdoc
		return reads || n.Word.Lit() == "/dev/null" || n.Word.Lit() != "" && namesDescriptor(n, n.Word.Lit())
	}
	return false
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

// mayChange reports whether a word holds a variable, or a pattern that could come
// to be an option.
func mayChange(word *syntax.Word) (changes bool) {
	first, _ := word.Parts[0].(*syntax.Lit)
	rooted := first != nil && !strings.ContainsAny(first.Value[:1], `-*?[{\`)
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok && !rooted && strings.ContainsAny(lit.Value, "*?[{") {
			return true
		}
	}
	syntax.Walk(word, func(node syntax.Node) bool {
		_, isVariable := node.(*syntax.ParamExp)
		changes = changes || isVariable
		return !changes
	})
	return changes
}
