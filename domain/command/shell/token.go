package shell

import (
	"strings"

	"docket/domain/command/argv"
)

// token is a piece of a program in a language other than the shell's.
type token struct {
	// kind is one of the constants below or a punctuation mark.
	kind byte
	text string
}

const (
	nameToken    = 'a'
	stringToken  = '"'
	commandToken = '`'
	patternToken = 'r'
)

func isNameByte(b byte) bool {
	return b == '_' || b == '$' || b == '@' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// tokens splits code just well enough to tell calls from strings and comments.
func (l language) tokens(code string) []token {
	var all []token
	for code != "" {
		var t token
		switch c := code[0]; {
		case strings.HasPrefix(code, l.comment):
			_, code, _ = strings.Cut(code, "\n")
			all = append(all, token{kind: '\n'})
			continue
		case c == ' ' || c == '\t' || c == '\r':
			code = code[1:]
			continue
		case l.patternLength(code, all) > 0:
			t, code = token{kind: patternToken}, code[l.patternLength(code, all):]
		case l.backticks && quoteOperator(code) != "":
			operator := quoteOperator(code)
			t.kind = stringToken
			if strings.HasSuffix(operator, "x") {
				t.kind = commandToken
			}
			closer := closers[strings.IndexByte(openers, code[len(operator)])]
			t.text, code, _ = strings.Cut(code[len(operator)+1:], string(closer))
		case c == '"' || c == '\'' || c == '`':
			t.kind = stringToken
			if c == '`' && (l.backticks || len(all) > 0 && all[len(all)-1].text == "$") {
				t.kind = commandToken
			}
			t.text, code = stringLiteral(code)
			if c == '`' && !l.backticks || len(all) > 0 && all[len(all)-1].text == "f" {
				t.text = withoutPlaceholders(t.text)
			}
		case isNameByte(c):
			n := 1
			for n < len(code) && isNameByte(code[n]) {
				n++
			}
			t, code = token{nameToken, code[:n]}, code[n:]
		default:
			t, code = token{c, code[:1]}, code[1:]
		}
		all = append(all, t)
	}
	return all
}

// patternLength returns the length of the /regular expression/ or Perl's s/a/b/
// that starts code, or 0. The quotes and backticks in these are plain text.
func (l language) patternLength(code string, before []token) int {
	start, ends := 1, 1
	switch {
	case l.backticks && len(code) > 1 && code[0] == 's' && strings.Contains("/|#", code[1:2]):
		start, ends = 2, 2
	case code[0] != '/', len(before) > 0 && !argv.In(before[len(before)-1].text, "( , = ~ ! if unless"):
		return 0
	}
	for i := start; i < min(len(code), 1024) && code[i] != '\n'; i++ {
		switch code[i] {
		case '\\':
			i++
		case code[start-1]:
			ends--
			if ends == 0 {
				return i + 1
			}
		}
	}
	return 0
}

const openers, closers = "({[/", ")}]/"

// quoteOperator returns the operator of Perl or Ruby, as in qx(…), that starts code.
func quoteOperator(code string) string {
	if n := strings.IndexAny(code[:min(len(code), 3)], openers); n > 0 && argv.In(code[:n], "q qq qw qx %q %Q %w %x") {
		return code[:n]
	}
	return ""
}

// withoutPlaceholders makes the {x} and ${x} of a template unknown.
func withoutPlaceholders(template string) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(template, "{")
		if !found {
			return b.String() + template
		}
		b.WriteString(strings.TrimSuffix(before, "$") + argv.Unknown())
		_, template, _ = strings.Cut(rest, "}")
	}
}

// stringLiteral reads the quoted text at the start of code.
func stringLiteral(code string) (text, rest string) {
	delimiter := code[:1]
	if triple := strings.Repeat(delimiter, 3); strings.HasPrefix(code, triple) {
		delimiter = triple
	}
	var b strings.Builder
	for i := len(delimiter); i < len(code); i++ {
		switch {
		case strings.HasPrefix(code[i:], delimiter):
			return b.String(), code[i+len(delimiter):]
		case strings.HasPrefix(code[i:], `\n`):
			b.WriteByte('\n')
			i++
		case code[i] == '\\' && i+1 < len(code):
			i++
			fallthrough
		default:
			b.WriteByte(code[i])
		}
	}
	return b.String(), ""
}
