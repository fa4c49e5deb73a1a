package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"docket/domain/command/argv"
)

// The characters before which a backslash vanishes, by context.
const (
	unquoted       = ""
	inDoubleQuotes = "$`\\\""
	inHereDocument = "$`\\"
)

// fieldList collects the words that expansion makes.
type fieldList struct {
	// separators split unquoted expansions.
	separators string
	done       []string
	current    strings.Builder
	started    bool
}

func (f *fieldList) add(text string) {
	f.current.WriteString(text)
	f.started = true
}

func (f *fieldList) end() {
	if f.started {
		f.done = append(f.done, f.current.String())
	}
	f.current.Reset()
	f.started = false
}

func (f *fieldList) split(text string) {
	for text != "" {
		i := strings.IndexAny(text, f.separators)
		if i < 0 {
			f.add(text)
			return
		}
		if i > 0 {
			f.add(text[:i])
		}
		f.end()
		text = text[i+1:]
	}
}

// fields expands words into a command's arguments.
func (w *walker) fields(words []*syntax.Word, stdin string) []string {
	f := fieldList{separators: " \t\n"}
	if ifs := argv.At(w.vars["IFS"], 0); ifs != "" && argv.Known(ifs) && len(ifs) < 16 {
		f.separators = ifs
	}
	for _, word := range words {
		for _, variant := range braces(word) {
			w.parts(&f, variant.Parts, unquoted, stdin)
			f.end()
		}
	}
	return f.done
}

// text expands a word that is not split, as in an assignment.
func (w *walker) text(word *syntax.Word, stdin string) string {
	return w.joined(word, unquoted, stdin)
}

func (w *walker) joined(word *syntax.Word, context, stdin string) string {
	if word == nil {
		return ""
	}
	var f fieldList
	w.parts(&f, word.Parts, context, stdin)
	f.end()
	return strings.Join(f.done, " ")
}

func (w *walker) hereDocument(r *syntax.Redirect) string {
	if delimiter := r.Word.Lit(); r.Hdoc != nil && (delimiter == "" || strings.Contains(delimiter, `\`)) {
		return r.Hdoc.Lit()
	}
	return w.joined(r.Hdoc, inHereDocument, argv.Unknown())
}

// braces expands a{b,c}. A long list is cut short, with the rest unknown.
func braces(word *syntax.Word) []*syntax.Word {
	if word == nil {
		return nil
	}
	// Splitting edits the word, and a loop's body is expanded more than once.
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	if word.End().Offset()-word.Pos().Offset() > 1024 || !syntax.SplitBraces(split) {
		return []*syntax.Word{word}
	}
	var all []*syntax.Word
	for variant, err := range expand.BracesSeq(&expand.Config{}, split) {
		if err != nil || len(all) > maxRounds {
			return append(all, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: argv.Unknown()}}})
		}
		all = append(all, variant)
	}
	return all
}

func (w *walker) parts(f *fieldList, parts []syntax.WordPart, context, stdin string) {
	for i, part := range parts {
		if !w.spend(4) {
			return
		}
		switch p := part.(type) {
		case *syntax.Lit:
			w.literal(f, p.Value, context, i == 0)
		case *syntax.SglQuoted:
			w.spend(len(p.Value))
			if p.Dollar {
				f.add(unescape(p.Value))
			} else {
				f.add(p.Value)
			}
		case *syntax.DblQuoted:
			if len(p.Parts) == 0 {
				f.add("")
			}
			w.parts(f, p.Parts, inDoubleQuotes, stdin)
		default:
			w.insert(f, w.expansion(part, stdin), context)
		}
	}
}

func (w *walker) insert(f *fieldList, values []string, context string) {
	if !w.spend(size(values)) {
		return
	}
	for i, value := range values {
		if i > 0 {
			f.end()
		}
		if context == unquoted {
			f.split(value)
		} else {
			f.add(value)
		}
	}
}

func (w *walker) literal(f *fieldList, text, context string, first bool) {
	w.spend(len(text))
	if first && context == unquoted && (text == "~" || strings.HasPrefix(text, "~/")) {
		f.add(argv.At(w.parameter("HOME"), 0))
		text = text[1:]
	}
	for text != "" {
		before, after, found := strings.Cut(text, `\`)
		f.add(before)
		if found && (after == "" || context != unquoted && !strings.Contains(context, after[:1])) {
			f.add(`\`)
		}
		n := min(1, len(after))
		f.add(after[:n])
		text = after[n:]
	}
}

func (w *walker) expansion(part syntax.WordPart, stdin string) []string {
	switch p := part.(type) {
	case *syntax.ParamExp:
		var values []string
		w.nested(func() string { values = w.expandParameter(p, stdin); return "" })
		return values
	case *syntax.CmdSubst:
		out := w.subshell(func() string { return w.stmts(p.Stmts, stdin) })
		return []string{strings.TrimRight(out, "\n")}
	case *syntax.ProcSubst:
		out := w.subshell(func() string { return w.stmts(p.Stmts, stdin) })
		name := "/dev/fd/" + strconv.Itoa(63+len(w.files))
		w.write(name, out, false)
		return []string{name}
	case *syntax.ArithmExp:
		w.nested(func() string { w.substitutions(p); return "" })
	}
	return []string{argv.Unknown()}
}

// unescape decodes backslash escapes as $'…' and echo -e do.
func unescape(text string) string {
	decoded, _, err := expand.Format(&expand.Config{}, text, nil)
	if err != nil {
		return argv.Derived(text)
	}
	return decoded
}
