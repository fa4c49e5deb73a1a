package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
)

func (w *walker) stmts(list []*syntax.Stmt, stdin string) string {
	var out strings.Builder
	for _, s := range list {
		out.WriteString(w.stmt(s, stdin))
	}
	return out.String()
}

func (w *walker) block(list []*syntax.Stmt, stdin string) string {
	return w.nested(func() string { return w.stmts(list, stdin) })
}

func (w *walker) stmt(s *syntax.Stmt, stdin string) string {
	if s == nil || !w.spend(stepCost) {
		return ""
	}
	stdin = w.input(s.Redirs, stdin)
	var out string
	if s.Background {
		out = w.scoped(func() string {
			w.set(inBackground)
			return w.command(s.Cmd, stdin)
		})
	} else {
		out = w.command(s.Cmd, stdin)
	}
	w.spend(len(out) / 8)
	return w.output(s.Redirs, out)
}

func (w *walker) command(command syntax.Command, stdin string) string {
	switch c := command.(type) {
	case nil:
		return stdin // $(<file)
	case *syntax.CallExpr:
		return w.eachChoice(c, stdin)
	case *syntax.BinaryCmd:
		return w.chain(c, stdin)
	case *syntax.Block:
		return w.block(c.Stmts, stdin)
	case *syntax.Subshell:
		return w.subshell(func() string { return w.stmts(c.Stmts, stdin) })
	case *syntax.IfClause:
		return w.ifClause(c, stdin)
	case *syntax.CaseClause:
		return w.caseClause(c, stdin)
	case *syntax.WhileClause:
		return w.whileLoop(c, stdin)
	case *syntax.ForClause:
		return w.forLoop(c, stdin)
	case *syntax.FuncDecl:
		return w.define(c, stdin)
	case *syntax.DeclClause:
		if c.Variant.Value == "local" && w.vars["FUNCNAME"] == nil { // Only zsh takes it outside a function.
			return w.maybe(func() string { w.declare(c, stdin); return "" })
		}
		w.declare(c, stdin)
	case *syntax.TimeClause:
		return w.block([]*syntax.Stmt{c.Stmt}, stdin)
	case *syntax.CoprocClause:
		w.block([]*syntax.Stmt{c.Stmt}, stdin)
	default:
		w.substitutions(c)
	}
	return ""
}

// substitutions runs the commands inside a test or an arithmetic expression.
func (w *walker) substitutions(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		word, ok := n.(*syntax.Word)
		if ok {
			name := w.text(word, argv.Unknown())
			if _, err := strconv.Atoi(argv.At(w.vars[name], 0)); err == nil { // ((n++)) changes it.
				w.set(name, argv.Unknown())
			}
		}
		return !ok && w.spend(1)
	})
}

func isPipe(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }

// chain runs a pipeline or an and-or list. The parser nests these to the left,
// but a long one is not a deep one.
func (w *walker) chain(c *syntax.BinaryCmd, stdin string) string {
	links := []*syntax.BinaryCmd{c}
	for {
		left := links[len(links)-1].X
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(inner) != isPipe(c) || len(left.Redirs) > 0 {
			break
		}
		links = append(links, inner)
	}
	slices.Reverse(links)
	if isPipe(c) {
		out := w.scoped(func() string { return w.stmt(links[0].X, stdin) })
		for _, link := range links[:len(links)-1] {
			out = w.scoped(func() string { return w.stmt(link.Y, out) })
		}
		return w.maybe(func() string { return w.stmt(c.Y, out) }) // zsh and ksh run the last in the shell itself.
	}
	return w.stmt(links[0].X, stdin) + w.maybe(func() string {
		var out strings.Builder
		for _, link := range links {
			run := func() string { return w.stmt(link.Y, stdin) }
			if link.Op == syntax.OrStmt {
				out.WriteString(w.alternative(w.maybe(run)))
			} else {
				out.WriteString(run())
			}
		}
		return out.String()
	})
}

// alternative stands for output that may or may not be printed.
func (w *walker) alternative(out string) string {
	if out == "" {
		return ""
	}
	return w.anyOf([]string{out})
}

func (w *walker) branch(list []*syntax.Stmt, stdin string) string {
	return w.alternative(w.maybe(func() string { return w.block(list, stdin) }))
}

func (w *walker) ifClause(c *syntax.IfClause, stdin string) string {
	var out strings.Builder
	for ; c != nil; c = c.Else {
		out.WriteString(w.block(c.Cond, stdin) + w.branch(c.Then, stdin))
	}
	return out.String()
}

func (w *walker) caseClause(c *syntax.CaseClause, stdin string) string {
	var out strings.Builder
	w.text(c.Word, stdin)
	for _, item := range c.Items {
		w.fields(item.Patterns, stdin)
		out.WriteString(w.branch(item.Stmts, stdin))
	}
	return out.String()
}

func (w *walker) whileLoop(c *syntax.WhileClause, stdin string) string {
	defer w.mark(inOpenLoop)()
	return w.loop(lines(stdin), func(line string) string {
		return w.block(c.Cond, line) + w.block(c.Do, line)
	})
}

func (w *walker) forLoop(c *syntax.ForClause, stdin string) string {
	each, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		w.substitutions(c.Loop)
		return w.loop(nil, func(string) string { return w.block(c.Do, stdin) })
	}
	items := w.parameter("@")
	if each.InPos.IsValid() {
		items = w.fields(each.Items, stdin)
	}
	return w.loop(items, func(item string) string {
		if strings.ContainsAny(item, "*?") {
			item = strings.NewReplacer("*", argv.Unknown(), "?", argv.Unknown()).Replace(item)
		}
		w.set(each.Name.Value, item)
		return w.block(c.Do, stdin)
	})
}

// loop runs body for each item, or for one that stands for them all.
func (w *walker) loop(items []string, body func(item string) string) string {
	if len(items) == 0 || len(items) > maxRounds || len(items) > 1 && w.work > maxWork/64 {
		items = []string{w.anyOf(items)}
	}
	if slices.ContainsFunc(items, isPattern) {
		defer w.mark(inOpenLoop)()
	}
	if len(items) > 1 || w.vars[inOpenLoop] != nil {
		defer w.mark(inLoop)()
	}
	var out strings.Builder
	mark := len(w.journal)
	rounds := func() string {
		for _, item := range items {
			out.WriteString(body(item))
		}
		return ""
	}
	w.maybe(rounds)
	// One item may stand for many rounds, which see what earlier ones set.
	if len(items) == 1 && !argv.Known(items[0]) && len(w.journal) > mark && w.work < maxWork/64 {
		w.maybe(rounds)
	}
	return out.String()
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == 0 })
}

// input returns the standard input that the redirections give a command.
func (w *walker) input(redirects []*syntax.Redirect, stdin string) string {
	for _, r := range redirects {
		var content string
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			content = w.hereDocument(r)
		case syntax.WordHdoc:
			content = w.text(r.Word, stdin) + "\n"
		case syntax.RdrIn, syntax.RdrInOut:
			content = w.read(w.text(r.Word, stdin), stdin)
		case syntax.DplIn:
			content = w.read("/dev/fd/"+w.text(r.Word, stdin), stdin)
		default:
			continue
		}
		if r.N == nil || r.N.Value == "0" {
			stdin = content
		} else {
			w.write("/dev/fd/"+r.N.Value, content, false)
		}
	}
	return stdin
}

// output sends a command's output where the redirections say, and returns
// what is left for the caller.
func (w *walker) output(redirects []*syntax.Redirect, out string) string {
	for _, r := range redirects {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.RdrIn, syntax.RdrInOut, syntax.DplIn:
			continue
		}
		target := w.text(r.Word, out)
		w.observeOutput(r, target)
		if r.Op != syntax.DplOut && (r.N == nil || r.N.Value == "1") {
			w.write(target, out, r.Op == syntax.AppOut || r.Op == syntax.AppAll)
			out = ""
		}
	}
	return out
}
