package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
)

// parameter returns the values of a variable or positional parameter.
func (w *walker) parameter(name string) []string {
	if name == "*" {
		name = "@"
	}
	if values, ok := w.vars[name]; ok {
		return values
	}
	switch name {
	case "IFS":
		return []string{" "}
	case "SHELL", "BASH":
		return []string{"sh"}
	}
	args, known := w.vars["@"]
	if n, err := strconv.Atoi(name); err == nil && n > 0 && known {
		// Unknown text at the end may be any number of words.
		if last := argv.At(args, len(args)-1); n > len(args) && argv.Opaque(last) {
			return []string{last}
		}
		return []string{argv.At(args, n-1)}
	}
	return []string{argv.Variable(name)}
}

func (w *walker) expandParameter(p *syntax.ParamExp, stdin string) []string {
	if p.Param == nil {
		w.substitutions(p)
		return []string{argv.Unknown()}
	}
	name := p.Param.Value
	if p.Excl && p.Index == nil {
		name = argv.At(w.parameter(name), 0)
	}
	values := w.elements(name, p.Index)
	switch {
	case p.Length, p.Excl && p.Index != nil:
		return []string{argv.Unknown()}
	case p.Slice != nil:
		return w.slice(values, p)
	case p.Repl != nil:
		return w.substitute(values, p.Repl, stdin)
	case p.Exp != nil:
		return w.operate(name, values, p.Exp.Op, w.text(p.Exp.Word, stdin))
	}
	return values
}

func (w *walker) elements(name string, subscript syntax.ArithmExpr) []string {
	values, index := w.parameter(name), w.index(subscript)
	if name == "@" || index == "@" {
		return values
	}
	if name == "*" || index == "*" {
		separators := argv.At(w.parameter("IFS"), 0)
		if separators == "" || !argv.Known(separators) {
			separators = " "
		}
		return []string{strings.Join(values, separators[:1])}
	}
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i > 0 && argv.Opaque(argv.At(values, 0)) {
		return []string{w.anyOf(values)}
	}
	return []string{argv.At(values, i)}
}

func (w *walker) index(expression syntax.ArithmExpr) string {
	switch e := expression.(type) {
	case nil:
		return "0"
	case *syntax.Word:
		return w.text(e, argv.Unknown())
	}
	w.substitutions(expression)
	return argv.Unknown()
}

// slice handles ${@:2}, ${list[@]:1:2} and ${text:0:3}.
func (w *walker) slice(values []string, p *syntax.ParamExp) []string {
	offset, err := strconv.Atoi(w.index(p.Slice.Offset))
	length, lengthErr := strconv.Atoi(w.index(p.Slice.Length))
	if p.Slice.Length == nil {
		length = MaxSize
	}
	if p.Param.Value == "@" {
		offset--
	}
	text := strings.Join(values, " ")
	if !w.spend(len(text)) || err != nil || lengthErr != nil || offset < 0 || length < 0 || !argv.Known(text) {
		return []string{w.anyOf(values)}
	}
	if p.Param.Value == "@" || p.Index != nil {
		values = argv.From(values, offset)
		return values[:min(length, len(values))]
	}
	text = text[min(offset, len(text)):]
	return []string{text[:min(length, len(text))]}
}

func (w *walker) substitute(values []string, r *syntax.Replace, stdin string) []string {
	old, with := w.text(r.Orig, stdin), w.text(r.With, stdin)
	text := strings.Join(values, " ")
	if old == "" || isPattern(old) || strings.ContainsAny(old[:1], "#%") || !argv.Known(text) ||
		!w.spend(len(text)+strings.Count(text, old)*len(with)) {
		return []string{w.derived(text, with)}
	}
	if r.All {
		return []string{strings.ReplaceAll(text, old, with)}
	}
	return []string{strings.Replace(text, old, with, 1)}
}

func isPattern(text string) bool { return strings.ContainsAny(text, "*?[") || !argv.Known(text) }

func (w *walker) operate(name string, values []string, op syntax.ParExpOperator, operand string) []string {
	text := strings.Join(values, " ")
	w.spend(len(text))
	_, assigned := w.vars[name]
	switch op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return values
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		// A variable from outside the text usually has its default.
		if text == "" || !assigned && !argv.Known(text) && !strings.HasPrefix(operand, "-") && operand != "" {
			values = []string{operand}
		} else if !argv.Known(text) && argv.Opaque(text) {
			values = []string{w.anyOf([]string{text, operand})}
		}
		if op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull {
			w.set(name, values...)
		}
		return values
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if text == "" {
			return values
		}
		if argv.Known(text) {
			return []string{operand}
		}
		return []string{w.anyOf([]string{operand})}
	}
	if !argv.Known(text) || isPattern(operand) {
		return []string{w.derived(text)}
	}
	return []string{edit(text, op, operand)}
}

func edit(text string, op syntax.ParExpOperator, operand string) string {
	switch {
	case op == syntax.RemSmallPrefix, op == syntax.RemLargePrefix:
		return strings.TrimPrefix(text, operand)
	case op == syntax.RemSmallSuffix, op == syntax.RemLargeSuffix:
		return strings.TrimSuffix(text, operand)
	case op == syntax.LowerAll && operand == "":
		return strings.ToLower(text)
	case op == syntax.UpperAll && operand == "":
		return strings.ToUpper(text)
	}
	return argv.Derived(text)
}
