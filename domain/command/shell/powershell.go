package shell

import (
	"encoding/base64"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"docket/domain/command/argv"
)

// pwsh follows the powershell program.
func (w *walker) pwsh(args []string, stdin string) string {
	for i := 0; i < len(args); i++ {
		switch option := strings.ToLower(args[i]); {
		case argv.In(option, "-e -ec -enc -encodedcommand"):
			raw, _ := base64.StdEncoding.DecodeString(argv.At(args, i+1))
			text, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(raw)
			return w.powerShell(string(text))
		case argv.In(option, "-f -file"), strings.HasSuffix(option, ".ps1"):
			return w.powerShell(w.read(argv.At(args, i+strings.Count(option[:1], "-")), stdin))
		case argv.In(option, "-ep -executionpolicy -wd -workingdirectory -windowstyle"):
			i++
		case !strings.HasPrefix(option, "-"):
			return w.powerShell(strings.Join(args[i:], " "))
		}
	}
	return w.powerShell(stdin)
}

// cmd follows cmd.exe, whose simple commands read like PowerShell's.
func (w *walker) cmd(args []string, _ string) string {
	i := slices.IndexFunc(args, func(arg string) bool { return argv.In(strings.ToLower(arg), "/c /k //c") })
	return w.powerShell(strings.Join(args[i+1:], " "))
}

// powerShell follows PowerShell text. Every bracket and separator ends a
// command, so the bodies of conditions, loops and functions all count as run.
func (w *walker) powerShell(text string) string {
	return w.nested(func() string {
		var f fieldList
		var piped string
		for text += "\n"; text != "" && w.spend(2); {
			c := text[0]
			if !strings.Contains(";\n|&{}()", text[:1]) {
				text = w.powerShellPiece(&f, text)
				continue
			}
			if c == '(' && len(f.done) > 0 {
				f.add(argv.Unknown())
			}
			f.end()
			out := w.powerShellCommand(f.done, piped)
			f, text, piped = (fieldList{}), text[1:], argv.Unknown()
			if c == '|' {
				piped = out
			}
		}
		return argv.Unknown()
	})
}

// powerShellPiece adds the start of text to the command and returns the rest.
func (w *walker) powerShellPiece(f *fieldList, text string) string {
	var piece string
	switch c := text[0]; {
	case strings.HasPrefix(text, "<#"):
		_, text, _ = strings.Cut(text, "#>")
	case c == '#' && !f.started:
		text = text[strings.IndexByte(text, '\n'):]
	case c == ' ' || c == '\t' || c == '\r' || c == ',':
		f.end()
		text = text[1:]
	case strings.HasPrefix(text, "`\n"), strings.HasPrefix(text, "`\r\n"):
		_, text, _ = strings.Cut(text, "\n")
	case c == '`':
		f.add(text[1:2])
		text = text[2:]
	case strings.HasPrefix(text, "@'"), strings.HasPrefix(text, `@"`):
		piece, text, _ = strings.Cut(text[2:], "\n"+text[1:2]+"@")
		f.add(piece)
	case c == '\'':
		piece, text, _ = strings.Cut(text[1:], "'")
		f.add(piece)
	case c == '"':
		piece, text, _ = strings.Cut(text[1:], `"`)
		if _, inner, ok := strings.Cut(piece, "$("); ok {
			w.powerShell(inner)
		}
		f.add(piece)
	default:
		f.add(text[:1])
		text = text[1:]
	}
	if text == "" {
		return "\n"
	}
	return text
}

func (w *walker) powerShellCommand(words []string, stdin string) string {
	if name, value, ok := strings.Cut(argv.At(words, 0), "="); ok && strings.HasPrefix(name, "$") {
		words = slices.Concat([]string{name, "=", value}, words[1:])
	}
	if argv.At(words, 1) == "=" {
		w.set(strings.ToLower(words[0]), words[2:]...)
		if len(words) < 4 {
			return ""
		}
		words = words[2:]
	}
	words = w.powerShellVariables(words)
	operands := slices.DeleteFunc(slices.Clone(argv.From(words, 1)), func(word string) bool {
		return argv.In(strings.ToLower(word), "-command -path -filepath -argumentlist -args -wait -nonewwindow")
	})
	switch name := strings.ToLower(argv.At(words, 0)); {
	case argv.In(name, "iex invoke-expression"):
		return w.powerShell(strings.Join(operands, " ") + "\n" + stdin)
	case argv.In(name, "start-process start saps"):
		return w.exec(strings.Fields(strings.Join(operands, " ")), stdin)
	case argv.In(name, "cd sl set-location push-location pop-location"):
		w.set("PWD", argv.Unknown())
	case argv.In(name, "write-output write-host"):
		return strings.Join(operands, " ")
	case len(words) == 1 && strings.Contains(name, " "):
		return words[0]
	default:
		return w.exec(words, stdin)
	}
	return ""
}

func (w *walker) powerShellVariables(words []string) []string {
	var expanded []string
	for _, word := range words {
		values, assigned := w.vars[strings.ToLower("$"+strings.TrimLeft(word, "$@"))]
		switch before, name, found := strings.Cut(word, "$"); {
		case assigned && (found || strings.HasPrefix(word, "@")) && w.spend(size(values)):
			expanded = append(expanded, values...)
		case found && !strings.Contains(word, " "):
			expanded = append(expanded, before+argv.Variable(name))
		default:
			expanded = append(expanded, word)
		}
	}
	return expanded
}
